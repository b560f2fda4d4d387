#include <string.h>

#include "blake2b.h"
#include "exchange.h"
#include "lyra.h"

enum { PASSES = 2, COLUMNS = 64, ROWS = 3000 }; /* 12,288,000 bytes */

/* What a password and a salt give. */
typedef struct {
    uint8_t v[32], verifier[80];
    og_snowshoe_point e;
} credentials;

static void hash_login(uint8_t digest[64], const tabby_login *login)
{
    blake2b hash;

    blake2b_start(&hash, 64, NULL, 0);
    blake2b_add(&hash, login->username.data, login->username.size);
    blake2b_add(&hash, " : ", 3);
    if (login->realm.size > 0) {
        blake2b_add(&hash, login->realm.data, login->realm.size);
        blake2b_add(&hash, " : ", 3);
    }
    blake2b_add(&hash, login->password.data, login->password.size);
    blake2b_finish(&hash, digest);
}

static uint32_t derive(credentials *out, const tabby_login *login, const uint8_t salt[16])
{
    struct {
        uint8_t hashed[64], stretched[64], digits[32];
        og_snowshoe_point point;
    } work;

    uint32_t status = TABBY_OK;
    if (login->username.size == 0 || login->password.size == 0) {
        status = TABBY_ERR_ARGUMENT;
    }
    hash_login(work.hashed, login);
    const bool had_memory = lyra(work.stretched, work.hashed, salt, PASSES, COLUMNS, ROWS);
    status = require(status, had_memory, TABBY_ERR_MEMORY);
    status = require(status, og_order_reduce(out->v, work.stretched), TABBY_ERR_VERIFIER);
    og_order_recode(work.digits, out->v);
    og_snowshoe_multiply_generator(&work.point, work.digits);
    og_snowshoe_encode(out->verifier, &work.point);
    memcpy(out->verifier + 64, salt, 16);
    wipe(&work, sizeof work);
    return require(status, masking_point(&out->e, out->verifier), TABBY_ERR_VERIFIER);
}

uint32_t tabby_client_enrol(uint8_t verifier[80], const tabby_login *login, const uint8_t salt[16])
{
    credentials own;

    const uint32_t status = derive(&own, login, salt);
    memcpy(verifier, own.verifier, 80);
    keep_if(is_ok(status), verifier, 80);
    wipe(&own, sizeof own);
    return status;
}

uint32_t tabby_client_respond(uint8_t response[96], uint8_t expected[32], const tabby_login *login,
                              const uint8_t challenge[80], const uint8_t server_key[64],
                              const uint8_t random[64])
{
    struct {
        credentials own;
        og_snowshoe_point x, z;
        uint8_t y[32], h[32], exponent[32], digits[32], proofs[64];
    } work;

    uint32_t status = derive(&work.own, login, challenge + 64);
    status = require(status, og_order_reduce(work.y, random), TABBY_ERR_RANDOM);
    /* The original draws another y and tries again, which for an invalid point never ends. */
    status = require(status, unmask(&work.x, challenge, &work.own.e), TABBY_ERR_POINT);
    mask(response, work.y, &work.own.e);

    /* Z = (y + vh) 4(X' - E) */
    binding_scalar(work.h, challenge, response);
    og_order_multiply_add(work.exponent, work.own.v, work.h, work.y);
    og_order_recode(work.digits, work.exponent);
    og_snowshoe_multiply(&work.z, work.digits, &work.x);

    proofs(work.proofs, &work.own.e, challenge, response, server_key, &work.z);
    memcpy(response + 64, work.proofs, 32);
    memcpy(expected, work.proofs + 32, 32);

    keep_if(is_ok(status), response, 96);
    keep_if(is_ok(status), expected, 32);
    wipe(&work, sizeof work);
    return status;
}

uint32_t tabby_client_finish(uint8_t expected[32], const uint8_t proof[32])
{
    static const uint8_t zeros[32]; /* what a failed or finished exchange leaves */

    uint32_t status = require(TABBY_OK, 1 ^ are_equal(expected, zeros, 32), TABBY_ERR_STATE);
    status = require(status, are_equal(expected, proof, 32), TABBY_ERR_PROOF);
    wipe(expected, 32);
    return status;
}
