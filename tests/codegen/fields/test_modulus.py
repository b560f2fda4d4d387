"""How a modulus is read and written, and which kind of field it gets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import isprime

from opaquegen.codegen.fields import field_of
from opaquegen.codegen.fields.modulus import NAMES, parse_modulus, spell_modulus
from opaquegen.errors import UsageError

pytestmark = pytest.mark.quick

P256 = 0xFFFFFFFF00000001000000000000000000000000FFFFFFFFFFFFFFFFFFFFFFFF  # FIPS 186-4, D.1.2.3


@pytest.mark.parametrize(
    "text",
    [
        "p256",
        " NIST P-256 ",
        "secp256r1",
        "2^256-2^224+2^192+2^96-1",
        "2**256 - 2**224 + 2**192 + 2**96 - 1",
        "2^224 * (2^32 - 1) + 2^192 + 2^96 - 1",
        "2^{256} \N{MINUS SIGN} 2^{224} + 2^{192} + 2^{96} \N{MINUS SIGN} 1",
        "2²⁵⁶ - 2²²⁴ + 2¹⁹² + 2⁹⁶ - 1",
        "(1 << 256) - (1 << 224) + (1 << 192) + (1 << 96) - 1",
        "-1 + 2^96 + 2^192 - 2^224 + 2^2^8",
        "FFFFFFFF 00000001 00000000 00000000 00000000 FFFFFFFF FFFFFFFF FFFFFFFF",
        P256.to_bytes(33).hex(":"),
        *(f"{P256:{style}}" for style in ("d", "_d", "#x", "#X", "#_x", "#b", "#o")),
    ],
)
def test_ways_to_write_one_prime(text):
    assert parse_modulus(text) == P256


def test_every_name_is_a_prime():
    assert all(map(isprime, NAMES.values()))


@given(st.integers(0, 2**521) | st.sampled_from(sorted(NAMES.values())))
def test_what_is_written_can_be_read(number):
    assert parse_modulus(spell_modulus(number)) == number


@pytest.mark.parametrize(
    ("modulus", "message"),
    [
        *((text, "cannot read") for text in ("", "p257", "2^", "(7", "7)", "7 7", "7.0", "14/2")),
        ("2^(0-1)", "cannot read"),
        ("__import__('os').getpid()", "cannot read"),
        ("(" * 900 + "7" + ")" * 900, "cannot read"),
        ("9^9^9^9", "too large"),
        ("1 << 10^10", "too large"),
        ("7" * 5000, "too large"),
        ("2^607-1", "has 607 bits. It may have up to 521"),
        (2, "even"),
        *((number, "is not prime") for number in (-7, 0, 1, 9, 561, 2**255 - 21, 2**255 - 20)),
        (7.0, "as an int"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_unsuitable_modulus_is_refused_with_the_reason(modulus, message):
    with pytest.raises(UsageError, match=message):
        field_of(modulus)


@pytest.mark.parametrize("name", NAMES)
def test_of_the_named_primes_only_p256_needs_montgomerys_form(name):
    assert (field_of(name).radix != 1) == (NAMES[name] == P256)


@given(st.integers(0, 2**256))
def test_holding_a_value_can_be_undone(value):
    field = field_of(P256)
    assert field.held(value) % P256 == (value << 256) % P256
    assert field.plain(field.held(value)) == value
