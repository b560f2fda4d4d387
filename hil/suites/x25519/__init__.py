"""X25519 (RFC 7748)."""

from collections.abc import Iterator
from itertools import product
from random import Random

from opaquegen.hil.calls.operation import by_name
from opaquegen.hil.calls.script import Caller
from opaquegen.hil.calls.steps import to_32_bytes
from opaquegen.hil.kit.case import Case, Check, edge_case, edge_value, known_answer
from opaquegen.hil.kit.inputs import ALL_ONES, arbitrary, carry_prone, le
from opaquegen.hil.kit.near_misses import nearly_zero
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.reference.aucpace25519 import inverse_x25519
from opaquegen.reference.errors import MessageError
from opaquegen.reference.field import P
from opaquegen.reference.known_answers.cpace import X25519_LOW_ORDER
from opaquegen.reference.known_answers.x25519 import ITERATED, PRODUCTS
from opaquegen.reference.x25519 import x25519


def _shared_secret(private_key: bytes, u: bytes) -> bytes:
    secret = x25519(private_key, u)
    if not any(secret):
        raise MessageError("the point has small order")
    return secret


_OPERATIONS = by_name(
    to_32_bytes("x25519", "x25519.h", _shared_secret, can_fail=True, scalar=32, u=32),
    to_32_bytes("x25519_base", "x25519.h", x25519, can_fail=False, scalar=32),
)


def nearly_zero_products(scalar: bytes) -> list[bytes]:
    """Points whose product with `scalar` is zero in all but a byte or two, and so is no error."""
    of_prime_order = nearly_zero(first=9, middle=14, last=49, pair=29)
    return [inverse_x25519(scalar, point) for point in of_prime_order]


def _nearly_zero_secrets(check: Check) -> None:
    scalar = arbitrary("scalar", 32)
    for u in nearly_zero_products(scalar):
        check("x25519", scalar=scalar, u=u)


def _call_each(call: Caller, _peer: Caller | None = None) -> None:
    public_key = call("x25519_base", scalar=arbitrary("theirs", 32))["out"]
    call("x25519", scalar=arbitrary("ours", 32), u=public_key)


def _fixed_cases() -> Iterator[Case]:
    for scalar, u, result in PRODUCTS:
        yield known_answer("x25519", scalar=scalar, u=u, published={"out": result})
    yield known_answer("x25519_base", scalar=le(9), published={"out": ITERATED[1]})
    for u in (*X25519_LOW_ORDER, le(2), le(P + 9), le(ALL_ONES)):
        yield edge_value("x25519", scalar=le(ALL_ONES), u=u)
    for u, k in product(X25519_LOW_ORDER[:5], (0, 8)):  # bit 3 is the last that clamping leaves
        yield edge_value("x25519", scalar=le(k), u=u)
    yield from (edge_value("x25519_base", scalar=le(k)) for k in (0, 8, ALL_ONES))
    yield edge_case("nearly zero secrets", _nearly_zero_secrets)


def _random_case(check: Check, random: Random) -> None:
    check("x25519_base", scalar=carry_prone(random))
    check("x25519", scalar=carry_prone(random), u=carry_prone(random))


SUITE = Suite(
    "x25519",
    _OPERATIONS,
    _fixed_cases,
    {"X25519": _random_case},
    (Scenario("x25519", _call_each),),
    Section("x25519", lambda bench: _call_each(bench.measure)),
)
