/* A program that registers and logs in. It is both C and C++, and needs no C library. */
#include "opaquegen/argon2id.h"
#include "opaquegen/opaque.h"

/* A stand-in for a random source, so that the test is repeatable. Never use it in a product. */
static int count_up(void *user, uint8_t *out, size_t size)
{
    uint8_t *counter = (uint8_t *)user;

    while (size-- > 0) {
        *out++ = ++*counter;
    }
    return 0;
}

static og_bytes span(const void *data, size_t size)
{
    og_bytes bytes;

    bytes.data = (const uint8_t *)data;
    bytes.size = size;
    return bytes;
}

#define ALL(array) span(array, sizeof array)

static og_argon2id_block work[8];
static og_argon2id_config costs;
static og_opaque_config config;

/* Returns 0 if both sides end with the same session key. */
int main(void)
{
    uint8_t request[OG_OPAQUE_REQUEST_SIZE], response[OG_OPAQUE_RESPONSE_SIZE];
    uint8_t record[OG_OPAQUE_RECORD_SIZE], session_key[OG_OPAQUE_KEY_SIZE];
    uint8_t ke1[OG_OPAQUE_KE1_SIZE], ke2[OG_OPAQUE_KE2_SIZE], ke3[OG_OPAQUE_KE3_SIZE];
    og_opaque_server_keys keys;
    og_opaque_client_state client;
    og_opaque_server_state server;
    og_opaque_register_result registered;
    og_opaque_login_result result;
    og_bytes password = ALL("password"), user = ALL("user");
    static uint8_t counter;
    int fault;

    costs.memory_kib = 8;
    costs.passes = costs.lanes = 1;
    costs.work = work;
    costs.work_size = sizeof work;
    config.random.fill = count_up;
    config.random.user = &counter;
    config.stretch.run = og_argon2id_stretch;
    config.stretch.user = &costs;

    fault = og_opaque_server_keygen(&keys, &config) ||
            og_opaque_client_register_start(&client, request, password, &config) ||
            og_opaque_server_register_start(response, ALL(request), user, &keys) ||
            og_opaque_client_register_finish(&client, record, &registered, ALL(response), password,
                                             &config) ||
            og_opaque_client_login_start(&client, ke1, password, &config) ||
            og_opaque_server_login_start(&server, ke2, ALL(ke1), ALL(record), user, &keys,
                                         &config) ||
            og_opaque_client_login_finish(&client, ke3, &result, ALL(ke2), password, &config) ||
            og_opaque_server_login_finish(&server, session_key, ALL(ke3));
    for (size_t i = 0; i < sizeof session_key && !fault; i++) {
        fault = session_key[i] != result.session_key[i];
    }
    return fault;
}
