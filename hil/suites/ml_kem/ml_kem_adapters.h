/* The encodings of one polynomial. Decryption forgives small errors, so the public functions would
 * not show a fault in the low bits of a decoded ciphertext. */
#ifndef ML_KEM_ADAPTERS_H
#define ML_KEM_ADAPTERS_H

#include "call.h"

/* Encodes `coefficients`, and decodes that again. `size` is 32 times the bits of the encoding. A
 * coefficient is two little-endian bytes, in two's complement. */
void ml_kem_recode_adapter(uint32_t size, uint8_t *encoded, uint8_t decoded[512],
                           const uint8_t coefficients[512]);

#endif
