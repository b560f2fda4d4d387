/* Text on the serial line. Bytes travel as lower-case hexadecimal. */
#ifndef LINE_H
#define LINE_H

#include <stddef.h>
#include <stdint.h>

void send_text(const char *text);
void send_hex(const uint8_t *bytes, size_t size);
void send_number(uint16_t number); /* as four hexadecimal digits */

/* The `read` of an og_source. It sends "more SIZE", and waits for that many bytes. The host sends
 * nothing unasked, so no byte arrives while the verifier is busy. It fails at any character that is
 * not a digit, so a host can always end a transfer that was left unfinished. */
int ask_for_bytes(void *user, uint8_t *out, size_t size);

#endif
