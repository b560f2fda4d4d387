/* The random source that benchmarks pass to the library. */
#include "opaquegen/common.h"

/* Hands out the bytes of an og_bytes, and fails when they run out. */
int bench_random(void *user, uint8_t *out, size_t size)
{
    og_bytes *const tape = user;

    if (size > tape->size) {
        return 1;
    }
    for (size_t i = 0; i < size; i++) {
        out[i] = tape->data[i];
    }
    tape->data += size;
    tape->size -= size;
    return 0;
}
