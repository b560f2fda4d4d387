/* The hardware that the server needs. On a real chip, rng.c, button.c and light.c implement these
 * functions. Under QEMU, insecure_qemu.c replaces the first two. */
#ifndef HARDWARE_H
#define HARDWARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The library's random source. Fills out and returns 0. On failure it zeroes out and returns -1,
 * and a later call may still succeed. */
int random_fill(void *user, uint8_t *out, size_t size);

bool enrolment_button_is_held(void);

void light_set(bool on);

#endif
