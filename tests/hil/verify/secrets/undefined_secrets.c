/* Runs every public function with its secrets marked undefined, so that Valgrind reports any branch
 * or address that depends on one. With an argument, it adds such a branch of its own. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

#include "opaquegen/argon2id.h"
#include "opaquegen/aucpace.h"
#include "opaquegen/cpace.h"
#include "opaquegen/opaque.h"
#include "opaquegen/ristretto255.h"
#include "opaquegen/x25519.h"

#define BYTES(array) ((og_bytes){(array), sizeof(array)})
#define EXPECT(wanted, call) expect(wanted, call, #call)
#define OK(call) expect(OG_OK, call, #call)

static uint8_t password[20], other_password[20], name[5];

static uint32_t made_public(uint32_t value)
{
    (void)VALGRIND_MAKE_MEM_DEFINED(&value, sizeof value);
    return value;
}

/* The linker's --wrap sends the library's markers here. */
uint32_t __wrap_og_declassify(uint32_t verdict)
{
    return made_public(verdict & 1);
}

uint32_t __wrap_og_declassify_block_choice(uint32_t word)
{
    return made_public(word);
}

static void expect(int wanted, int status, const char *call)
{
    if (made_public((uint32_t)status) != (uint32_t)wanted) {
        fprintf(stderr, "unexpected status from %s\n", call);
        exit(3);
    }
}

static int secret_bytes(void *user, uint8_t *out, size_t size)
{
    (void)user;
    for (size_t i = 0; i < size; i++) {
        out[i] = (uint8_t)rand();
    }
    (void)VALGRIND_MAKE_MEM_UNDEFINED(out, size);
    return 0;
}

static og_argon2id_block work[8];
static og_argon2id_config costs = {
    .memory_kib = 8, .passes = 2, .lanes = 1, .work = work, .work_size = sizeof work};

static void primitives(void)
{
    uint8_t wide[64], scalar[32], p[32], q[32];
    secret_bytes(NULL, wide, sizeof wide);
    og_scalar_reduce(scalar, wide);
    og_scalar_mul(scalar, scalar, wide);
    og_scalar_invert(scalar, scalar);
    og_ristretto255_from_hash(p, wide);
    og_ristretto255_mul_base(q, scalar);
    OK(og_ristretto255_validate(p));
    OK(og_ristretto255_add(q, p, q));
    OK(og_ristretto255_sub(q, p, q));
    OK(og_ristretto255_mul(q, scalar, q));
    p[31] ^= 0x80;
    EXPECT(OG_ERR_MESSAGE, og_ristretto255_mul(q, scalar, p));
    og_x25519_base(p, scalar);
    OK(og_x25519(q, wide, p));
    OK(og_stretch_identity(NULL, (uint8_t[64]){0}, wide));
    OK(og_argon2id(q, sizeof q, BYTES(password), BYTES(p), &costs));
    og_wipe(wide, sizeof wide);
}

static void opaque(void)
{
    const og_opaque_config config = {.random = {secret_bytes, NULL},
                                     .stretch = {og_argon2id_stretch, &costs}};
    og_opaque_server_keys made, keys;
    og_opaque_client_state client;
    og_opaque_server_state server;
    og_opaque_register_result registered;
    og_opaque_login_result result;
    uint8_t request[32], response[64], record[192], ke1[96], ke2[320], ke3[64], key[64];

    OK(og_opaque_server_keygen(&made, &config));
    OK(og_opaque_server_import(&keys, made.oprf_seed, made.private_key));
    OK(og_opaque_server_fake_record(record, &config));
    OK(og_opaque_client_register_start(&client, request, BYTES(password), &config));
    OK(og_opaque_server_register_start(response, BYTES(request), BYTES(name), &keys));
    OK(og_opaque_client_register_finish(&client, record, &registered, BYTES(response),
                                        BYTES(password), &config));
    OK(og_opaque_server_register_finish(BYTES(record)));
    for (int wrong = 0; wrong < 2; wrong++) {
        const og_bytes typed = wrong ? BYTES(other_password) : BYTES(password);
        const int verdict = wrong ? OG_ERR_AUTH : OG_OK;
        OK(og_opaque_client_login_start(&client, ke1, typed, &config));
        OK(og_opaque_server_login_start(&server, ke2, BYTES(ke1), BYTES(record), BYTES(name), &keys,
                                        &config));
        EXPECT(verdict,
               og_opaque_client_login_finish(&client, ke3, &result, BYTES(ke2), typed, &config));
        EXPECT(verdict, og_opaque_server_login_finish(&server, key, BYTES(ke3)));
    }
}

static void cpace(void)
{
    const og_cpace_config config = {.random = {secret_bytes, NULL}, .role = OG_CPACE_SYMMETRIC};
    const og_bytes nothing = {NULL, 0};
    og_cpace_state state[2];
    og_cpace_result result;
    uint8_t share[2][32], tag[2][64], key[64];

    for (int i = 0; i < 2; i++) {
        OK(og_cpace_x25519_start(&state[i], share[i], BYTES(password), &config));
    }
    for (int i = 0; i < 2; i++) {
        OK(og_cpace_x25519_finish(&state[i], &result, BYTES(share[!i]), nothing, &config));
        OK(og_cpace_confirm_start(&state[i], tag[i], &result, nothing, &config));
    }
    OK(og_cpace_confirm_finish(&state[0], key, BYTES(tag[1])));
    EXPECT(OG_ERR_AUTH, og_cpace_confirm_finish(&state[1], key, BYTES(tag[1])));
    for (int i = 0; i < 2; i++) {
        OK(og_cpace_ristretto255_start(&state[i], share[i], BYTES(password), &config));
    }
    OK(og_cpace_ristretto255_finish(&state[0], &result, BYTES(share[1]), nothing, &config));
}

static int hash_password(void *user, uint8_t out[32], og_bytes typed, og_bytes username,
                         const uint8_t salt[32], const uint8_t parameters[16])
{
    (void)username, (void)parameters;
    return og_argon2id(out, 32, typed, (og_bytes){salt, 32}, user);
}

static void aucpace(int salt_kind, int augmentation)
{
    const og_aucpace_config config = {.random = {secret_bytes, NULL},
                                      .password_hash = {hash_password, &costs},
                                      .session_id = BYTES(other_password),
                                      .salt_kind = salt_kind};
    og_aucpace_client_state client;
    og_aucpace_server_state server;
    uint8_t full[OG_AUCPACE_RECORD_SIZE], partial[OG_AUCPACE_RECORD_SIZE], seed[32], key[64];
    uint8_t request[OG_AUCPACE_REQUEST_SIZE], challenge[OG_AUCPACE_CHALLENGE_SIZE];
    uint8_t response[OG_AUCPACE_RESPONSE_SIZE], confirmation[OG_AUCPACE_CONFIRMATION_SIZE];
    const og_bytes record = augmentation == OG_AUCPACE_FULL ? BYTES(full) : BYTES(partial);
    const og_bytes user = BYTES(name), typed = BYTES(password);

    secret_bytes(NULL, seed, sizeof seed);
    OK(og_aucpace_server_fake_record(full, user, seed, augmentation, &config));
    OK(og_aucpace_server_import(full, seed, seed, &config));
    OK(og_aucpace_client_register(full, user, typed, &config));
    OK(og_aucpace_server_make_partial(partial, BYTES(full), &config));
    OK(og_aucpace_server_check_record(record));
    OK(og_aucpace_client_login_start(&client, request, user, typed, &config));
    OK(og_aucpace_server_login_start(&server, challenge, BYTES(request), record, user, &config));
    OK(og_aucpace_client_login_respond(&client, response, BYTES(challenge), user, typed, &config));
    OK(og_aucpace_server_login_finish(&server, confirmation, key, BYTES(response), &config));
    OK(og_aucpace_client_login_finish(&client, key, BYTES(confirmation)));
}

static void planted_branch(void)
{
    uint8_t wide[64], scalar[32];
    secret_bytes(NULL, wide, sizeof wide);
    og_scalar_reduce(scalar, wide);
    if (scalar[0] & 1) {
        puts("odd");
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        planted_branch();
        return 0;
    }
    secret_bytes(NULL, password, sizeof password);
    secret_bytes(NULL, other_password, sizeof other_password);
    secret_bytes(NULL, name, sizeof name);
    primitives();
    opaque();
    cpace();
    aucpace(OG_AUCPACE_PLAIN_SALT, OG_AUCPACE_FULL);
    aucpace(OG_AUCPACE_STRONG_SALT, OG_AUCPACE_PARTIAL);
    return 0;
}
