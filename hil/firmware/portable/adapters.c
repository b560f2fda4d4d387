#include "adapters.h"

#include "hmac.h"
#include "sha512.h"
#include "wire.h"

enum { STRETCH_NONE, STRETCH_IDENTITY, STRETCH_FAILING, STRETCH_ARGON2ID };
enum { PASSWORD_HASH_NONE, PASSWORD_HASH_SHA512, PASSWORD_HASH_FAILING };

void sha512_adapter(uint8_t digest[64], og_bytes message, uint32_t split)
{
    og_sha512 hash;

    og_sha512_init(&hash);
    if (0 < split && split < message.size) {
        og_sha512_update(&hash, message.data, split);
        message.data += split;
        message.size -= split;
    }
    og_sha512_update(&hash, message.data, message.size);
    og_sha512_final(&hash, digest);
}

void hmac_adapter(uint8_t tag[64], og_bytes key, og_bytes message)
{
    og_hmac_key prepared;
    og_sha512 hash;

    og_hmac_set_key(&prepared, key.data, key.size);
    og_hmac_init(&hash, &prepared);
    og_sha512_update(&hash, message.data, message.size);
    og_hmac_final(&hash, &prepared, tag);
}

void hkdf_extract_adapter(uint8_t key[64], og_bytes material)
{
    og_hkdf_extract(key, &material, 1);
}

void hkdf_expand_adapter(uint32_t size, uint8_t *out, const uint8_t key[64], og_bytes info)
{
    og_hmac_key prepared;

    og_hmac_set_key(&prepared, key, 64);
    og_hkdf_expand(out, size, &prepared, &info, 1);
}

int argon2id_adapter(uint32_t size, uint8_t *out, og_bytes password, og_bytes salt,
                     const og_argon2id_config *config)
{
    return og_argon2id(out, size, password, salt, config);
}

void borrow_work_area(call *c, og_argon2id_config *config)
{
    c->refused |= config->memory_kib > WIRE_HOSTED_MEMORY / sizeof *config->work;
    config->work_size = config->memory_kib * sizeof *config->work;
    config->work = borrow(c, config->work_size);
}

static og_argon2id_config *take_argon2id_costs(call *c)
{
    og_argon2id_config *const config = borrow(c, sizeof *config);

    if (config) {
        fill_bytes(config, 0, sizeof *config);
        config->memory_kib = take_number(c);
        config->passes = take_number(c);
        config->lanes = take_number(c);
        borrow_work_area(c, config);
    }
    return config;
}

static int failing_stretch(void *user, uint8_t out[64], const uint8_t in[64])
{
    (void)user;
    copy_bytes(out, in, 64); /* a library that ignored the failure would carry on happily */
    return 1;
}

og_stretch take_stretch(call *c)
{
    og_stretch stretch;

    stretch.run = NULL;
    stretch.user = NULL;
    switch (take_number(c)) {
    case STRETCH_IDENTITY:
        stretch.run = og_stretch_identity;
        break;
    case STRETCH_FAILING:
        stretch.run = failing_stretch;
        break;
    case STRETCH_ARGON2ID:
        stretch.run = og_argon2id_stretch;
        stretch.user = take_argon2id_costs(c);
        break;
    }
    return stretch;
}

/* Fit only for tests, as it is not slow. A user that is not null makes it report failure. */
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
