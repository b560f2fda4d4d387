#include "aucpace_adapters.h"

#include "og_sha512.h"

enum { PASSWORD_HASH_NONE, PASSWORD_HASH_SHA512, PASSWORD_HASH_FAILING };

/* For tests only: a real password hash must be slow. It reports failure if user is not null. */
static int quick_password_hash(void *user, uint8_t out[32], og_bytes password, og_bytes username,
                               const uint8_t salt[32],
                               const uint8_t parameters[OG_AUCPACE_PARAMETERS_SIZE])
{
    og_sha512 hash;
    uint8_t digest[64];

    og_sha512_init(&hash);
    og_sha512_update(&hash, password.data, password.size);
    og_sha512_update(&hash, username.data, username.size);
    og_sha512_update(&hash, salt, 32);
    og_sha512_update(&hash, parameters, OG_AUCPACE_PARAMETERS_SIZE);
    og_sha512_final(&hash, digest);
    copy_bytes(out, digest, 32);
    return user != NULL;
}

og_password_hash take_password_hash(call *c)
{
    const uint32_t choice = take_number(c);
    og_password_hash hash;

    hash.run = choice == PASSWORD_HASH_NONE ? NULL : quick_password_hash;
    hash.user = choice == PASSWORD_HASH_FAILING ? c : NULL;
    return hash;
}
