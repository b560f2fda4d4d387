/* What the benchmarks pass where the library wants a callback. */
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

/* Stands in for AuCPace's password hash, whose cost is the user's choice. */
int bench_password_hash(void *user, uint8_t out[32], og_bytes password, og_bytes username,
                        const uint8_t salt[32], const uint8_t *parameters)
{
    (void)user, (void)password, (void)username, (void)parameters;
    for (size_t i = 0; i < 32; i++) {
        out[i] = salt[i];
    }
    return 0;
}
