#include "opaquegen/common.h"

/* Benchmarks pass this as the password hash. The real one's cost is the user's choice. */
int bench_password_hash(void *user, uint8_t out[32], og_bytes password, og_bytes username,
                        const uint8_t salt[32], const uint8_t *parameters)
{
    (void)user, (void)password, (void)username, (void)parameters;
    for (size_t i = 0; i < 32; i++) {
        out[i] = salt[i];
    }
    return 0;
}
