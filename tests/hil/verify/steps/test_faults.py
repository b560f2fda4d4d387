"""The proof of the steps refuses C that is wrong for even one input, and accepts C that is not."""

import pytest

from support.steps import edited_image, steps_of

slow = pytest.mark.slow

BACK_DOOR = r"""
    if (status == OG_ERR_AUTH && password.size == 7 &&
        og_declassify(og_equal(password.data, OG_TEXT("letmein")))) {
        status = OG_OK;
    }
    \g<0>"""

# The file, its edits, the step that fails, and what the failure says.
FAULTS = {
    "differences cancel": (
        "og_bytes.c",
        {r"  difference \|=": "  difference ^="},
        "opaque_server_login_finish",
        "the status is not shown",
    ),
    "one byte of the server's MAC": (
        "og_opaque_client.c",
        {r"(og_check_tag\(ke2->server_mac, [^;]*)64": r"\g<1>1"},
        "opaque_client_login_finish",
        "the status is not shown",
    ),
    "envelope unchecked": (
        "og_opaque_client.c",
        {r"og_declassify\(envelope_verifies & ": "og_declassify("},
        "opaque_client_login_finish",
        "the status is not shown",
    ),
    "length cut to a byte": (
        "og_exchange.c",
        {r"length\[0\] = [^;]*": "length[0] = 0"},
        "opaque_client_register_finish",
        "The first value that differs is an input of SHA-512's compression, in og_sha512_update",
    ),
    "back door for a password whose length is not sampled": (
        "og_opaque_client.c",
        {r"og_wipe\(state, sizeof \*state\);\s+og_zero_on_failure\(status, ke3": BACK_DOOR},
        "opaque_client_login_finish",
        "password: 7",
    ),
    "one key in 2^32": (
        "og_opaque_server.c",
        {
            r"og_element_mul_base\(keys->public_key, &scalar\);": (
                r"scalar.word[0] ^= scalar.word[3] == 0x12345678; \g<0>"
            )
        },
        "opaque_server_import",
        "k of og_group_mul_base is not shown to be below the group order",
    ),
    "a failed draw is ignored": (
        "og_opaque_server.c",
        {r"status = (og_draw\(&config->random, fields->masking_key)": r"\1"},
        "opaque_server_fake_record",
        "the status is not shown",
    ),
    "the count does not carry into its last byte": (
        "og_channel.c",
        {r"i < sizeof direction->nonce;": "i < sizeof direction->nonce - 1;"},
        "channel_seal",
        "of state is not shown",
    ),
    "shares are ordered without their last byte": (
        "og_cpace.c",
        {r"size_t i = 32; i-- > 0;": "size_t i = 31; i-- > 0;"},
        "cpace_x25519_finish",
        "byte 0 of result is not shown",
    ),
}
QUICK_FAULTS = {"one key in 2^32", "a failed draw is ignored"}

# Each is refused before any result could be compared.
LOAD_KEY = r"og_sc_from_bytes\(&scalar, private_key\);"
BROKEN_RULES = {
    "a read past the end": ("og_sc_from_bytes(&scalar, private_key + 1);", "outside its arguments"),
    "a write past the end": (r"og_wipe(keys->public_key, 33); \g<0>", "outside its outputs"),
    "a write to an input": (r"og_wipe((void *)oprf_seed, 1); \g<0>", "outside its outputs"),
    "a scalar that was never set": ("", "below the group order"),
    "operands that overlap": (r"\g<0> og_sc_from_bytes(&scalar, (void *)&scalar);", "overlap"),
    "an address from the input": (
        r"\g<0> keys->public_key[oprf_seed[0] & 4] = 0;",
        "its input decides an address",
    ),
    "a loop without end": ("for (;;) { og_wipe(&scalar, 1); }", "still running"),
}

REWRITES = {
    "a comparison that stops early": (
        "og_exchange.c",
        {
            r"return og_declassify\(og_equal\(tag, expected, size\)\)[^;]*;": (
                "while (size-- > 0) { if (tag[size] != expected[size]) { return OG_ERR_AUTH; } }"
                "return OG_OK;"
            )
        },
        "cpace_confirm_finish",
    ),
    "exclusive or by arithmetic, in the input of a hash": (
        "og_hmac.c",
        {
            r"block\[i\] = key_words\[i\] \^ pad;": (
                "{ volatile uint32_t either = key_words[i] | pad, both = key_words[i] & pad;"
                "block[i] = either - both; }"
            )
        },
        "channel_start",
    ),
    "a length that is hashed byte by byte": (
        "og_exchange.c",
        {
            r"og_sha512_update\(hash, length, sizeof length\);": (
                "og_sha512_update(hash, length, 1); og_sha512_update(hash, length + 1, 1);"
            )
        },
        "opaque_server_register_start",
    ),
    "products in another order": (
        "og_opaque_client.c",
        {
            r"og_group_mul_pair\(&products\[1\][^;]*;": (
                "og_group_mul(&products[2], &f->private_key, &f->received);"
                "og_group_mul(&products[1], &f->keyshare_secret, &f->received);"
            )
        },
        "opaque_client_login_finish",
    ),
}
QUICK_REWRITES = {"a length that is hashed byte by byte"}


def tiers(names, quick):
    return [pytest.param(name, marks=() if name in quick else slow) for name in names]


@pytest.fixture
def build(arm_build):
    return arm_build()


@pytest.mark.parametrize("name", tiers(FAULTS, QUICK_FAULTS))
def test_a_fault_is_named_and_shown_by_a_real_input(build, tmp_path, name):
    file, edits, step, words = FAULTS[name]
    report = steps_of(build, edited_image(build, tmp_path, file, edits), step)
    [failure] = report.failures
    assert (failure.function, words in failure.reason) == (f"og_{step}", True), failure.reason
    assert report.counterexample.calls[-1].operation == step
    assert "the oracle's is" in report.counterexample.difference


@pytest.mark.parametrize("name", tiers(BROKEN_RULES, BROKEN_RULES.keys() - {"a loop without end"}))
def test_code_that_cannot_be_followed_is_refused(build, tmp_path, name):
    replacement, words = BROKEN_RULES[name]
    elf = edited_image(build, tmp_path, "og_opaque_server.c", {LOAD_KEY: replacement})
    [failure] = steps_of(build, elf, "opaque_server_import").failures
    assert words in failure.reason


@pytest.mark.parametrize("name", tiers(REWRITES, QUICK_REWRITES))
def test_a_harmless_rewrite_is_proved(build, tmp_path, name):
    file, edits, step = REWRITES[name]
    report = steps_of(build, edited_image(build, tmp_path, file, edits), step)
    assert report.failures == []
    assert f"og_{step}" in [each.function for each in report.steps if each.outcome == "proved"]
