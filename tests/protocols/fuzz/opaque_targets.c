#include "fuzz.h"
#include "opaquegen/opaque.h"

static const og_opaque_config config = {
    .random = {fill_with_pattern, "o"},
    .stretch = {og_stretch_identity, NULL},
};

static og_opaque_server_keys keys;
static og_opaque_client_state registering, logging_in;
static og_opaque_server_state awaiting_ke3;
static uint8_t request[OG_OPAQUE_REQUEST_SIZE], response[OG_OPAQUE_RESPONSE_SIZE];
static uint8_t record[OG_OPAQUE_RECORD_SIZE];
static uint8_t ke1[OG_OPAQUE_KE1_SIZE], ke2[OG_OPAQUE_KE2_SIZE], ke3[OG_OPAQUE_KE3_SIZE];

static void opaque_server_register_start_request(og_bytes message)
{
    uint8_t out[OG_OPAQUE_RESPONSE_SIZE];

    expect_sound(og_opaque_server_register_start(out, message, username, &keys), out, sizeof out);
}

static void opaque_client_register_finish_response(og_bytes message)
{
    og_opaque_client_state state = registering;
    og_opaque_register_result result;
    uint8_t out[OG_OPAQUE_RECORD_SIZE];
    const int status =
        og_opaque_client_register_finish(&state, out, &result, message, password, &config);

    expect_sound(status, out, sizeof out);
    expect_sound(status, &result, sizeof result);
    expect_wiped(&state, sizeof state);
}

static void opaque_server_register_finish_record(og_bytes message)
{
    expect_sound(og_opaque_server_register_finish(message), NULL, 0);
}

static void answer(og_bytes first_message, og_bytes stored)
{
    og_opaque_server_state state;
    uint8_t out[OG_OPAQUE_KE2_SIZE];
    const int status =
        og_opaque_server_login_start(&state, out, first_message, stored, username, &keys, &config);

    expect_sound(status, out, sizeof out);
    expect_sound(status, &state, sizeof state);
}

static void opaque_server_login_start_ke1(og_bytes message)
{
    answer(message, (og_bytes)BYTES(record));
}

static void opaque_server_login_start_record(og_bytes message)
{
    answer((og_bytes)BYTES(ke1), message);
}

static void opaque_client_login_finish_ke2(og_bytes message)
{
    og_opaque_client_state state = logging_in;
    og_opaque_login_result result;
    uint8_t out[OG_OPAQUE_KE3_SIZE];
    const int status =
        og_opaque_client_login_finish(&state, out, &result, message, password, &config);

    expect_sound(status, out, sizeof out);
    expect_sound(status, &result, sizeof result);
    expect_wiped(&state, sizeof state);
    expect_only_genuine_accepted(status, message, ke2, sizeof ke2);
}

static void opaque_server_login_finish_ke3(og_bytes message)
{
    og_opaque_server_state state = awaiting_ke3;
    uint8_t key[OG_OPAQUE_KEY_SIZE];
    const int status = og_opaque_server_login_finish(&state, key, message);

    expect_sound(status, key, sizeof key);
    expect_wiped(&state, sizeof state);
    expect_only_genuine_accepted(status, message, ke3, sizeof ke3);
}

const target *prepare_opaque(void)
{
    static const target targets[] = {
        TARGET(opaque_server_register_start_request, request),
        TARGET(opaque_client_register_finish_response, response),
        TARGET(opaque_server_register_finish_record, record),
        TARGET(opaque_server_login_start_ke1, ke1),
        TARGET(opaque_server_login_start_record, record),
        TARGET(opaque_client_login_finish_ke2, ke2),
        TARGET(opaque_server_login_finish_ke3, ke3),
        {0},
    };
    og_opaque_client_state state;
    og_opaque_register_result registered;
    og_opaque_login_result logged_in;

    expect_ok(og_opaque_server_keygen(&keys, &config));
    expect_ok(og_opaque_client_register_start(&registering, request, password, &config));
    expect_ok(og_opaque_server_register_start(response, (og_bytes)BYTES(request), username, &keys));
    state = registering;
    expect_ok(og_opaque_client_register_finish(&state, record, &registered,
                                               (og_bytes)BYTES(response), password, &config));
    expect_ok(og_opaque_client_login_start(&logging_in, ke1, password, &config));
    expect_ok(og_opaque_server_login_start(&awaiting_ke3, ke2, (og_bytes)BYTES(ke1),
                                           (og_bytes)BYTES(record), username, &keys, &config));
    state = logging_in;
    expect_ok(og_opaque_client_login_finish(&state, ke3, &logged_in, (og_bytes)BYTES(ke2), password,
                                            &config));
    return targets;
}
