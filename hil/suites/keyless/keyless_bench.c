/* The callbacks that benchmarks pass to a keyless server. Their `user` is the keys. */
#include "opaquegen/keyless.h"

int bench_oprf_key(void *user, uint8_t out[32], og_bytes credential_id)
{
    return og_keyless_holder_oprf_key(out, credential_id, user);
}

int bench_diffie_hellman(void *user, uint8_t out[32], const uint8_t element[32])
{
    return og_keyless_holder_diffie_hellman(out, element, user);
}
