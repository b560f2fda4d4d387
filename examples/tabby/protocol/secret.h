/* Helpers for handling secrets without a branch. A "bit" is a uint32_t that is 0 or 1. */
#ifndef SECRET_H
#define SECRET_H

#include <stddef.h>
#include <stdint.h>

/* All ones if the bit is set. It is volatile so that the compiler cannot make a branch of it. */
static inline uint32_t mask_of(uint32_t bit)
{
    volatile uint32_t mask = 0u - bit;
    return mask;
}

/* Zeroes the bytes unless the bit is set. */
static inline void keep_if(uint32_t bit, void *data, size_t size)
{
    const uint8_t mask = (uint8_t)mask_of(bit);
    volatile uint8_t *bytes = data;
    for (size_t i = 0; i < size; i++) {
        bytes[i] &= mask;
    }
}

static inline void wipe(void *data, size_t size)
{
    volatile uint8_t *bytes = data;
    for (size_t i = 0; i < size; i++) {
        bytes[i] = 0;
    }
}

static inline uint32_t are_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint32_t difference = 0;
    for (size_t i = 0; i < size; i++) {
        difference |= (uint32_t)(a[i] ^ b[i]);
    }
    return (difference - 1) >> 31;
}

#endif
