/* What the server asks of the board: rng.c and button.c, or insecure_qemu.c in their place. */
#ifndef HARDWARE_H
#define HARDWARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An og_random. Returns 0, or else -1 with out zeroed; a later call may succeed. */
int random_fill(void *user, uint8_t *out, size_t size);

bool enrolment_button_is_held(void);

#endif
