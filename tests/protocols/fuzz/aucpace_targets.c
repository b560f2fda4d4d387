#include "fuzz.h"
#include "opaquegen/aucpace.h"

/* Reads all of the salt and the parameters, which may point into the message. */
static int mix_salt(void *user, uint8_t out[32], og_bytes typed, og_bytes name,
                    const uint8_t salt[32], const uint8_t parameters[OG_AUCPACE_PARAMETERS_SIZE])
{
    (void)user;
    for (size_t i = 0; i < 32; i++) {
        out[i] = salt[i] ^ parameters[i % OG_AUCPACE_PARAMETERS_SIZE] ^ typed.data[i % typed.size] ^
                 name.data[i % name.size];
    }
    return 0;
}

static const og_aucpace_config config = {
    .random = {fill_with_pattern, "u"},
    .password_hash = {mix_salt, NULL},
    .salt_kind = OG_AUCPACE_STRONG_SALT,
};

static og_aucpace_client_state awaiting_challenge, awaiting_confirmation;
static og_aucpace_server_state awaiting_response;
static uint8_t record[OG_AUCPACE_RECORD_SIZE], request[OG_AUCPACE_REQUEST_SIZE];
static uint8_t challenge[OG_AUCPACE_CHALLENGE_SIZE], response[OG_AUCPACE_RESPONSE_SIZE];
static uint8_t confirmation[OG_AUCPACE_CONFIRMATION_SIZE];

static void aucpace_server_check_record_record(og_bytes message)
{
    expect_sound(og_aucpace_server_check_record(message), NULL, 0);
}

static void aucpace_server_make_partial_record(og_bytes message)
{
    uint8_t out[OG_AUCPACE_RECORD_SIZE];

    expect_sound(og_aucpace_server_make_partial(out, message, &config), out, sizeof out);
}

static void answer(og_bytes first_message, og_bytes stored)
{
    og_aucpace_server_state state;
    uint8_t out[OG_AUCPACE_CHALLENGE_SIZE];
    const int status =
        og_aucpace_server_login_start(&state, out, first_message, stored, username, &config);

    expect_sound(status, out, sizeof out);
    expect_sound(status, &state, sizeof state);
}

static void aucpace_server_login_start_request(og_bytes message)
{
    answer(message, (og_bytes)BYTES(record));
}

static void aucpace_server_login_start_record(og_bytes message)
{
    answer((og_bytes)BYTES(request), message);
}

static void aucpace_client_login_respond_challenge(og_bytes message)
{
    og_aucpace_client_state state = awaiting_challenge;
    uint8_t out[OG_AUCPACE_RESPONSE_SIZE];
    const int status =
        og_aucpace_client_login_respond(&state, out, message, username, password, &config);

    expect_sound(status, out, sizeof out);
    expect_sound(status, &state, sizeof state);
}

static void aucpace_server_login_finish_response(og_bytes message)
{
    og_aucpace_server_state state = awaiting_response;
    uint8_t out[OG_AUCPACE_CONFIRMATION_SIZE], key[OG_AUCPACE_KEY_SIZE];
    const int status = og_aucpace_server_login_finish(&state, out, key, message, &config);

    expect_sound(status, out, sizeof out);
    expect_sound(status, key, sizeof key);
    expect_wiped(&state, sizeof state);
    expect_only_genuine_accepted(status, message, response, sizeof response);
}

static void aucpace_client_login_finish_confirmation(og_bytes message)
{
    og_aucpace_client_state state = awaiting_confirmation;
    uint8_t key[OG_AUCPACE_KEY_SIZE];
    const int status = og_aucpace_client_login_finish(&state, key, message);

    expect_sound(status, key, sizeof key);
    expect_wiped(&state, sizeof state);
    expect_only_genuine_accepted(status, message, confirmation, sizeof confirmation);
}

const target *prepare_aucpace(void)
{
    static const target targets[] = {
        TARGET(aucpace_server_check_record_record, record),
        TARGET(aucpace_server_make_partial_record, record),
        TARGET(aucpace_server_login_start_request, request),
        TARGET(aucpace_server_login_start_record, record),
        TARGET(aucpace_client_login_respond_challenge, challenge),
        TARGET(aucpace_server_login_finish_response, response),
        TARGET(aucpace_client_login_finish_confirmation, confirmation),
        {0},
    };
    og_aucpace_server_state state;
    uint8_t key[OG_AUCPACE_KEY_SIZE];

    expect_ok(og_aucpace_client_register(record, username, password, &config));
    expect_ok(
        og_aucpace_client_login_start(&awaiting_challenge, request, username, password, &config));
    expect_ok(og_aucpace_server_login_start(&awaiting_response, challenge, (og_bytes)BYTES(request),
                                            (og_bytes)BYTES(record), username, &config));
    awaiting_confirmation = awaiting_challenge;
    expect_ok(og_aucpace_client_login_respond(&awaiting_confirmation, response,
                                              (og_bytes)BYTES(challenge), username, password,
                                              &config));
    state = awaiting_response;
    expect_ok(og_aucpace_server_login_finish(&state, confirmation, key, (og_bytes)BYTES(response),
                                             &config));
    return targets;
}
