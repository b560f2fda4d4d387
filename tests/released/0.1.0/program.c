/* A user's program, written against the headers of release 0.1.0. Never change it.
 *
 * It uses every public function, type, member, constant and macro. It needs no C library, so that
 * it also runs on the emulator. Its random source is a counter, so every output is the same in
 * every run, and a checksum of all outputs is compared with the one that the release gave. */
#include "opaquegen/argon2id.h"
#include "opaquegen/aucpace.h"
#include "opaquegen/common.h"
#include "opaquegen/cpace.h"
#include "opaquegen/opaque.h"
#include "opaquegen/ristretto255.h"
#include "opaquegen/x25519.h"

#define RELEASED_CHECKSUM 0x32d09c59u

#define CHECK(condition) do { if (!(condition)) return __LINE__; } while (0)
#define OK(call) CHECK((call) == OG_OK)
#define BYTES(array) ((og_bytes){(array), sizeof(array)})
#define TEXT(literal) ((og_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define NOTE(output) note(run, &(output), sizeof(output))

/* A function whose type has changed no longer fits its pointer, which the compiler reports. */
#define HAS_TYPE(result, name, parameters) result(*const type_of_##name) parameters = name

typedef uint8_t *out;
typedef const uint8_t *in;

HAS_TYPE(void, og_wipe, (void *, size_t));
HAS_TYPE(int, og_x25519, (out, in, in));
HAS_TYPE(void, og_x25519_base, (out, in));
HAS_TYPE(int, og_ristretto255_validate, (in));
HAS_TYPE(int, og_ristretto255_add, (out, in, in));
HAS_TYPE(int, og_ristretto255_sub, (out, in, in));
HAS_TYPE(int, og_ristretto255_mul, (out, in, in));
HAS_TYPE(void, og_ristretto255_mul_base, (out, in));
HAS_TYPE(void, og_ristretto255_from_hash, (out, in));
HAS_TYPE(void, og_scalar_reduce, (out, in));
HAS_TYPE(void, og_scalar_mul, (out, in, in));
HAS_TYPE(void, og_scalar_invert, (out, in));
HAS_TYPE(int, og_argon2id, (out, size_t, og_bytes, og_bytes, const og_argon2id_config *));
HAS_TYPE(int, og_argon2id_stretch, (void *, out, in));
HAS_TYPE(int, og_stretch_identity, (void *, out, in));
HAS_TYPE(int, og_opaque_client_register_start,
         (og_opaque_client_state *, out, og_bytes, const og_opaque_config *));
HAS_TYPE(int, og_opaque_client_register_finish,
         (og_opaque_client_state *, out, og_opaque_register_result *, og_bytes, og_bytes,
          const og_opaque_config *));
HAS_TYPE(int, og_opaque_client_login_start,
         (og_opaque_client_state *, out, og_bytes, const og_opaque_config *));
HAS_TYPE(int, og_opaque_client_login_finish,
         (og_opaque_client_state *, out, og_opaque_login_result *, og_bytes, og_bytes,
          const og_opaque_config *));
HAS_TYPE(int, og_opaque_server_keygen, (og_opaque_server_keys *, const og_opaque_config *));
HAS_TYPE(int, og_opaque_server_import, (og_opaque_server_keys *, in, in));
HAS_TYPE(int, og_opaque_server_register_start,
         (out, og_bytes, og_bytes, const og_opaque_server_keys *));
HAS_TYPE(int, og_opaque_server_register_finish, (og_bytes));
HAS_TYPE(int, og_opaque_server_fake_record, (out, const og_opaque_config *));
HAS_TYPE(int, og_opaque_server_login_start,
         (og_opaque_server_state *, out, og_bytes, og_bytes, og_bytes,
          const og_opaque_server_keys *, const og_opaque_config *));
HAS_TYPE(int, og_opaque_server_login_finish, (og_opaque_server_state *, out, og_bytes));
HAS_TYPE(int, og_cpace_x25519_start, (og_cpace_state *, out, og_bytes, const og_cpace_config *));
HAS_TYPE(int, og_cpace_ristretto255_start,
         (og_cpace_state *, out, og_bytes, const og_cpace_config *));
HAS_TYPE(int, og_cpace_x25519_finish,
         (og_cpace_state *, og_cpace_result *, og_bytes, og_bytes, const og_cpace_config *));
HAS_TYPE(int, og_cpace_ristretto255_finish,
         (og_cpace_state *, og_cpace_result *, og_bytes, og_bytes, const og_cpace_config *));
HAS_TYPE(int, og_cpace_confirm_start,
         (og_cpace_state *, out, const og_cpace_result *, og_bytes, const og_cpace_config *));
HAS_TYPE(int, og_cpace_confirm_finish, (og_cpace_state *, out, og_bytes));
HAS_TYPE(int, og_aucpace_client_register, (out, og_bytes, og_bytes, const og_aucpace_config *));
HAS_TYPE(int, og_aucpace_client_login_start,
         (og_aucpace_client_state *, out, og_bytes, og_bytes, const og_aucpace_config *));
HAS_TYPE(int, og_aucpace_client_login_respond,
         (og_aucpace_client_state *, out, og_bytes, og_bytes, og_bytes, const og_aucpace_config *));
HAS_TYPE(int, og_aucpace_client_login_finish, (og_aucpace_client_state *, out, og_bytes));
HAS_TYPE(int, og_aucpace_server_check_record, (og_bytes));
HAS_TYPE(int, og_aucpace_server_import, (out, in, in, const og_aucpace_config *));
HAS_TYPE(int, og_aucpace_server_make_partial, (out, og_bytes, const og_aucpace_config *));
HAS_TYPE(int, og_aucpace_server_fake_record, (out, og_bytes, in, int, const og_aucpace_config *));
HAS_TYPE(int, og_aucpace_server_login_start,
         (og_aucpace_server_state *, out, og_bytes, og_bytes, og_bytes, const og_aucpace_config *));
HAS_TYPE(int, og_aucpace_server_login_finish,
         (og_aucpace_server_state *, out, out, og_bytes, const og_aucpace_config *));

#if OG_OPAQUE_REQUEST_SIZE != 32 || OG_OPAQUE_RESPONSE_SIZE != 64 || OG_OPAQUE_RECORD_SIZE != 192 \
    || OG_OPAQUE_KE1_SIZE != 96 || OG_OPAQUE_KE2_SIZE != 320 || OG_OPAQUE_KE3_SIZE != 64          \
    || OG_OPAQUE_KEY_SIZE != 64 || OG_CPACE_SHARE_SIZE != 32 || OG_CPACE_TAG_SIZE != 64           \
    || OG_CPACE_KEY_SIZE != 64 || OG_AUCPACE_PARAMETERS_SIZE != 16                                \
    || OG_AUCPACE_RECORD_SIZE != 114 || OG_AUCPACE_REQUEST_SIZE != 32                             \
    || OG_AUCPACE_CHALLENGE_SIZE != 113 || OG_AUCPACE_RESPONSE_SIZE != 48                         \
    || OG_AUCPACE_CONFIRMATION_SIZE != 16 || OG_AUCPACE_KEY_SIZE != 64
#error "a size has changed, or is no longer a macro"
#endif

typedef struct {
    uint32_t checksum; /* FNV-1a of every output so far */
    uint32_t drawn;    /* how many random bytes were given out */
    uint32_t progress_calls;
    og_argon2id_config costs;
} context;

static og_argon2id_block work[16];

static void note(context *run, const void *output, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        run->checksum = (run->checksum ^ ((const uint8_t *)output)[i]) * 16777619u;
    }
}

static int same(const void *a, const void *b, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (((const uint8_t *)a)[i] != ((const uint8_t *)b)[i]) {
            return 0;
        }
    }
    return 1;
}

static int count_up(void *user, uint8_t *bytes, size_t size)
{
    context *run = user;
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(++run->drawn * 2654435761u >> 24);
    }
    return 0;
}

static void count_progress(void *user)
{
    ((context *)user)->progress_calls++;
}

static int hash_password(void *user, uint8_t hash[32], og_bytes password, og_bytes username,
                         const uint8_t salt[32],
                         const uint8_t parameters[OG_AUCPACE_PARAMETERS_SIZE])
{
    context *run = user;
    note(run, username.data, username.size);
    note(run, parameters, OG_AUCPACE_PARAMETERS_SIZE);
    return og_argon2id(hash, 32, password, (og_bytes){salt, 32}, &run->costs);
}

static int constants(void)
{
    CHECK(OG_OK == 0 && OG_ERR_ARGUMENT == -1 && OG_ERR_STATE == -2 && OG_ERR_RANDOM == -3);
    CHECK(OG_ERR_STRETCH == -4 && OG_ERR_MESSAGE == -5 && OG_ERR_AUTH == -6);
    CHECK(OG_CPACE_INITIATOR == 1 && OG_CPACE_RESPONDER == 2 && OG_CPACE_SYMMETRIC == 3);
    CHECK(OG_AUCPACE_PLAIN_SALT == 1 && OG_AUCPACE_STRONG_SALT == 2);
    CHECK(OG_AUCPACE_FULL == 1 && OG_AUCPACE_PARTIAL == 2);
    CHECK(sizeof(og_opaque_server_keys) == 128);
    CHECK(sizeof(og_argon2id_block) == 1024 && sizeof work[0].word == 1024);
    return 0;
}

static int arithmetic(context *run)
{
    uint8_t wide[64], scalar[32], inverse[32], p[32], q[32];
    const uint8_t zero[64] = {0};

    count_up(run, wide, sizeof wide);
    og_scalar_reduce(scalar, wide);
    og_scalar_invert(inverse, scalar);
    og_scalar_mul(inverse, inverse, wide);
    NOTE(inverse);
    og_ristretto255_from_hash(p, wide);
    og_ristretto255_mul_base(q, scalar);
    OK(og_ristretto255_validate(p));
    OK(og_ristretto255_add(q, p, q));
    OK(og_ristretto255_mul(q, inverse, q));
    OK(og_ristretto255_sub(q, q, p));
    NOTE(q);
    og_x25519_base(p, scalar);
    OK(og_x25519(q, inverse, p));
    NOTE(q);
    CHECK(og_x25519(q, inverse, zero) == OG_ERR_MESSAGE);
    og_wipe(wide, sizeof wide);
    CHECK(same(wide, zero, sizeof wide));
    return 0;
}

/* Each config is filled in by position and read back by name. So a member may be added at the end,
 * but none may be renamed, moved or inserted. */
static int argon2id(context *run)
{
    const og_argon2id_config costs = {
        16, 1, 2, work, sizeof work, count_progress, run, TEXT("secret"), TEXT("associated")};
    uint8_t tag[64], copy[64];

    CHECK(costs.memory_kib == 16 && costs.passes == 1 && costs.lanes == 2);
    CHECK(costs.work == work && costs.work_size == sizeof work);
    CHECK(costs.progress == count_progress && costs.user == run);
    CHECK(costs.secret.size == 6 && costs.associated_data.data[0] == 'a');
    OK(og_argon2id(tag, sizeof tag, TEXT("password"), TEXT("some salt"), &costs));
    CHECK(run->progress_calls > 0);
    OK(og_stretch_identity(NULL, copy, tag));
    NOTE(copy);
    return 0;
}

static int opaque(context *run)
{
    const og_random random = {count_up, run};
    const og_stretch stretch = {og_argon2id_stretch, &run->costs};
    const og_opaque_config config = {random, stretch, TEXT("context"), TEXT("ada"), TEXT("lock")};
    const og_bytes password = TEXT("correct horse"), name = TEXT("account 1");
    og_opaque_server_keys keys, imported;
    og_opaque_client_state client;
    og_opaque_server_state server;
    og_opaque_register_result registered;
    og_opaque_login_result result;
    uint8_t request[OG_OPAQUE_REQUEST_SIZE], response[OG_OPAQUE_RESPONSE_SIZE];
    uint8_t record[OG_OPAQUE_RECORD_SIZE], key[OG_OPAQUE_KEY_SIZE];
    uint8_t ke1[OG_OPAQUE_KE1_SIZE], ke2[OG_OPAQUE_KE2_SIZE], ke3[OG_OPAQUE_KE3_SIZE];

    CHECK(config.random.fill == count_up && config.random.user == run);
    CHECK(config.stretch.run == og_argon2id_stretch && config.stretch.user == &run->costs);
    CHECK(config.context.size == 7);
    CHECK(config.client_identity.size == 3 && config.server_identity.size == 4);

    OK(og_opaque_server_keygen(&keys, &config));
    OK(og_opaque_server_import(&imported, keys.oprf_seed, keys.private_key));
    NOTE(imported);
    OK(og_opaque_server_fake_record(record, &config));
    NOTE(record);

    OK(og_opaque_client_register_start(&client, request, password, &config));
    OK(og_opaque_server_register_start(response, BYTES(request), name, &keys));
    OK(og_opaque_client_register_finish(&client, record, &registered, BYTES(response), password,
                                        &config));
    OK(og_opaque_server_register_finish(BYTES(record)));
    CHECK(same(registered.server_public_key, keys.public_key, 32));
    NOTE(record), NOTE(registered.export_key), NOTE(registered.server_public_key);

    OK(og_opaque_client_login_start(&client, ke1, password, &config));
    OK(og_opaque_server_login_start(&server, ke2, BYTES(ke1), BYTES(record), name, &keys, &config));
    OK(og_opaque_client_login_finish(&client, ke3, &result, BYTES(ke2), password, &config));
    OK(og_opaque_server_login_finish(&server, key, BYTES(ke3)));
    CHECK(same(key, result.session_key, sizeof key));
    NOTE(result.session_key), NOTE(result.export_key), NOTE(result.server_public_key);
    CHECK(og_opaque_server_login_finish(&server, key, BYTES(ke3)) == OG_ERR_STATE);
    return 0;
}

static int cpace(context *run, int on_x25519, int first_role, int second_role)
{
    const og_cpace_config config[2] = {
        {{count_up, run}, first_role, TEXT("channel"), TEXT("sid"), TEXT("first")},
        {{count_up, run}, second_role, TEXT("channel"), TEXT("sid"), TEXT("second")},
    };
    og_cpace_state state[2];
    og_cpace_result result;
    uint8_t share[2][OG_CPACE_SHARE_SIZE], tag[2][OG_CPACE_TAG_SIZE], key[OG_CPACE_KEY_SIZE];

    CHECK(config[0].random.user == run && config[0].role == first_role);
    CHECK(config[0].channel_id.size == 7 && config[0].session_id.size == 3);
    for (int i = 0; i < 2; i++) {
        OK((on_x25519 ? og_cpace_x25519_start : og_cpace_ristretto255_start)(
            &state[i], share[i], TEXT("1234"), &config[i]));
    }
    for (int i = 0; i < 2; i++) {
        const og_bytes peer_data = config[!i].associated_data;
        OK((on_x25519 ? og_cpace_x25519_finish : og_cpace_ristretto255_finish)(
            &state[i], &result, BYTES(share[!i]), peer_data, &config[i]));
        OK(og_cpace_confirm_start(&state[i], tag[i], &result, peer_data, &config[i]));
        NOTE(result.session_key), NOTE(result.session_id);
        NOTE(result.share), NOTE(result.peer_share), NOTE(tag[i]);
    }
    OK(og_cpace_confirm_finish(&state[0], key, BYTES(tag[1])));
    NOTE(key);
    CHECK(og_cpace_confirm_finish(&state[1], key, BYTES(tag[1])) == OG_ERR_AUTH);
    return 0;
}

static int aucpace(context *run, int salt_kind, int augmentation)
{
    const og_password_hash password_hash = {hash_password, run};
    const og_aucpace_config config = {
        {count_up, run}, password_hash, TEXT("sixteen bytes id"), TEXT("channel"), salt_kind, {9}};
    const og_bytes name = TEXT("ada"), password = TEXT("correct horse");
    og_aucpace_client_state client;
    og_aucpace_server_state server;
    uint8_t full[OG_AUCPACE_RECORD_SIZE], partial[OG_AUCPACE_RECORD_SIZE], seed[64];
    uint8_t request[OG_AUCPACE_REQUEST_SIZE], challenge[OG_AUCPACE_CHALLENGE_SIZE];
    uint8_t response[OG_AUCPACE_RESPONSE_SIZE], confirmation[OG_AUCPACE_CONFIRMATION_SIZE];
    uint8_t server_key[OG_AUCPACE_KEY_SIZE], client_key[OG_AUCPACE_KEY_SIZE];
    const og_bytes record = augmentation == OG_AUCPACE_FULL ? BYTES(full) : BYTES(partial);

    CHECK(config.random.user == run && config.salt_kind == salt_kind && config.parameters[0] == 9);
    CHECK(config.password_hash.run == hash_password && config.password_hash.user == run);
    CHECK(config.session_id.size == 16 && config.channel_id.size == 7);

    count_up(run, seed, sizeof seed);
    OK(og_aucpace_server_fake_record(full, name, seed, augmentation, &config));
    NOTE(full);
    OK(og_aucpace_server_import(full, seed, seed + 32, &config));
    NOTE(full);
    OK(og_aucpace_client_register(full, name, password, &config));
    OK(og_aucpace_server_make_partial(partial, BYTES(full), &config));
    OK(og_aucpace_server_check_record(record));
    NOTE(full), NOTE(partial);

    OK(og_aucpace_client_login_start(&client, request, name, password, &config));
    OK(og_aucpace_server_login_start(&server, challenge, BYTES(request), record, name, &config));
    OK(og_aucpace_client_login_respond(&client, response, BYTES(challenge), name, password,
                                       &config));
    OK(og_aucpace_server_login_finish(&server, confirmation, server_key, BYTES(response), &config));
    OK(og_aucpace_client_login_finish(&client, client_key, BYTES(confirmation)));
    CHECK(same(client_key, server_key, sizeof client_key));
    NOTE(challenge), NOTE(response), NOTE(confirmation), NOTE(client_key);
    return 0;
}

/* Returns 0, or the line of the first check that failed. */
int released_program(void)
{
    context run = {2166136261u, 0, 0, {8, 1, 1, work, sizeof work}};
    int line;

    if ((line = constants()) || (line = arithmetic(&run)) || (line = argon2id(&run)) ||
        (line = opaque(&run)) || (line = cpace(&run, 1, OG_CPACE_SYMMETRIC, OG_CPACE_SYMMETRIC)) ||
        (line = cpace(&run, 0, OG_CPACE_INITIATOR, OG_CPACE_RESPONDER)) ||
        (line = aucpace(&run, OG_AUCPACE_PLAIN_SALT, OG_AUCPACE_PARTIAL)) ||
        (line = aucpace(&run, OG_AUCPACE_STRONG_SALT, OG_AUCPACE_FULL))) {
        return line;
    }
    CHECK(run.checksum == RELEASED_CHECKSUM);
    return 0;
}
