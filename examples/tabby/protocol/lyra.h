/* The first Lyra, as Tabby's code has it. It is not Lyra2, and it is not constant-time: the
 * addresses that it reads depend on the password. */
#ifndef LYRA_H
#define LYRA_H

#include <stdbool.h>
#include <stdint.h>

/* It allocates 64 * columns * rows bytes. Returns false, with `out` zeroed, if a cost is zero or
 * there is not that much memory. Only the first 48 bytes of `password` count. */
bool lyra(uint8_t out[64], const uint8_t password[64], const uint8_t salt[16], uint32_t passes,
          uint32_t columns, uint32_t rows);

#endif
