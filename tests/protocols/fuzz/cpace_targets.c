#include "fuzz.h"
#include "opaquegen/cpace.h"

static const og_cpace_config own = {.random = {fill_with_pattern, "a"}, .role = OG_CPACE_SYMMETRIC};
static const og_cpace_config far = {.random = {fill_with_pattern, "b"}, .role = OG_CPACE_SYMMETRIC};
static const og_bytes no_data = {NULL, 0};

static og_cpace_state on_x25519, on_ristretto255, confirming;
static uint8_t x25519_share[OG_CPACE_SHARE_SIZE], ristretto255_share[OG_CPACE_SHARE_SIZE];
static uint8_t peer_tag[OG_CPACE_TAG_SIZE];

static void cpace_x25519_finish_peer_share(og_bytes message)
{
    og_cpace_state state = on_x25519;
    og_cpace_result result;

    expect_sound(og_cpace_x25519_finish(&state, &result, message, no_data, &own), &result,
                 sizeof result);
    expect_wiped(&state, sizeof state);
}

static void cpace_ristretto255_finish_peer_share(og_bytes message)
{
    og_cpace_state state = on_ristretto255;
    og_cpace_result result;

    expect_sound(og_cpace_ristretto255_finish(&state, &result, message, no_data, &own), &result,
                 sizeof result);
    expect_wiped(&state, sizeof state);
}

static void cpace_confirm_finish_peer_tag(og_bytes message)
{
    og_cpace_state state = confirming;
    uint8_t key[OG_CPACE_KEY_SIZE];
    const int status = og_cpace_confirm_finish(&state, key, message);

    expect_sound(status, key, sizeof key);
    expect_wiped(&state, sizeof state);
    expect_only_genuine_accepted(status, message, peer_tag, sizeof peer_tag);
}

const target *prepare_cpace(void)
{
    static const target targets[] = {
        TARGET(cpace_x25519_finish_peer_share, x25519_share),
        TARGET(cpace_ristretto255_finish_peer_share, ristretto255_share),
        TARGET(cpace_confirm_finish_peer_tag, peer_tag),
        {0},
    };
    og_cpace_state state;
    og_cpace_result result;
    uint8_t share[OG_CPACE_SHARE_SIZE], tag[OG_CPACE_TAG_SIZE];

    expect_ok(og_cpace_ristretto255_start(&on_ristretto255, share, password, &own));
    expect_ok(og_cpace_ristretto255_start(&state, ristretto255_share, password, &far));

    expect_ok(og_cpace_x25519_start(&on_x25519, share, password, &own));
    expect_ok(og_cpace_x25519_start(&state, x25519_share, password, &far));
    expect_ok(og_cpace_x25519_finish(&state, &result, (og_bytes)BYTES(share), no_data, &far));
    expect_ok(og_cpace_confirm_start(&state, peer_tag, &result, no_data, &far));
    state = on_x25519;
    expect_ok(
        og_cpace_x25519_finish(&state, &result, (og_bytes)BYTES(x25519_share), no_data, &own));
    expect_ok(og_cpace_confirm_start(&confirming, tag, &result, no_data, &own));
    return targets;
}
