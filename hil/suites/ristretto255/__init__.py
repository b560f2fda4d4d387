"""The group ristretto255 (RFC 9496)."""

from collections.abc import Callable, Iterator
from itertools import product
from random import Random

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.parameters import Fixed
from opaquegen.hil.calls.script import Caller
from opaquegen.hil.calls.steps import to_32_bytes
from opaquegen.hil.kit.case import Case, Check, edge_value, known_answer
from opaquegen.hil.kit.inputs import ALL_ONES, arbitrary, carry_prone, flip, le
from opaquegen.hil.kit.near_misses import NEARLY_IDENTITY, spoiled_elements
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.scalar import EDGES as SCALAR_EDGES
from opaquegen.reference.field import P
from opaquegen.reference.known_answers.ristretto255 import BAD_ENCODINGS, FROM_HASH, MULTIPLES
from opaquegen.reference.ristretto255 import GENERATOR, Element
from opaquegen.reference.scalar import ORDER, from_bytes


def _function(
    name: str, formula: Callable[..., Element], *, can_fail: bool, **sizes: int
) -> Operation:
    def oracle(*operands: bytes) -> bytes:
        return bytes(formula(*operands))

    return to_32_bytes(f"ristretto255_{name}", "ristretto255.h", oracle, can_fail=can_fail, **sizes)


def _validate(element: bytes) -> dict[str, bytes]:
    Element.decode(element)
    return {}


def _multiply(scalar: bytes, element: bytes) -> Element:
    return from_bytes(scalar) * Element.decode(element)


_OPERATIONS = by_name(
    Operation(
        "ristretto255_validate", "opaquegen/ristretto255.h", (Fixed("element", 32),), _validate
    ),
    _function("add", lambda a, b: Element.decode(a) + Element.decode(b), can_fail=True, a=32, b=32),
    _function("sub", lambda a, b: Element.decode(a) - Element.decode(b), can_fail=True, a=32, b=32),
    _function("mul", _multiply, can_fail=True, scalar=32, element=32),
    _function("mul_base", lambda k: from_bytes(k) * GENERATOR, can_fail=False, scalar=32),
    _function("from_hash", Element.from_hash, can_fail=False, hash=64),
)


def _call_each(call: Caller, _peer: Caller | None = None) -> None:
    scalar = arbitrary("scalar", 32)
    p = call("ristretto255_from_hash", hash=arbitrary("hash", 64))["out"]
    q = call("ristretto255_mul_base", scalar=scalar)["out"]
    call("ristretto255_mul", scalar=scalar, element=p)
    call("ristretto255_validate", element=p)
    call("ristretto255_add", a=p, b=q)
    call("ristretto255_sub", a=p, b=q)


def _known_answers() -> Iterator[Case]:
    generator = MULTIPLES[1]
    for i, element in MULTIPLES.items():
        answer = {"out": element}
        yield known_answer("ristretto255_validate", element=element, published={"status": 0})
        yield known_answer("ristretto255_mul_base", scalar=le(i), published=answer)
        yield known_answer("ristretto255_mul", scalar=le(i), element=generator, published=answer)
        if previous := MULTIPLES.get(i - 1):
            yield known_answer("ristretto255_add", a=previous, b=generator, published=answer)
            yield known_answer(
                "ristretto255_sub", a=element, b=previous, published={"out": generator}
            )
    for encoding in BAD_ENCODINGS:
        yield known_answer("ristretto255_validate", element=encoding, published={"status": -5})
    for uniform, element in FROM_HASH:
        yield known_answer("ristretto255_from_hash", hash=uniform, published={"out": element})


# A ladder swaps where neighbouring bits differ. These do so at the ends of words, or at every bit.
_LADDER_SCALARS = (2**32, 2**33, 2**224 - 1, 2**253 % ORDER, 2**252 // 3, 2**253 // 3)


def _extreme_recodings() -> Iterator[int]:
    """Scalars whose signed digits are the bits of the least or the greatest number below the order.

    n bits of m, each read as +1 or -1, are worth 2m - (2^n - 1). The library recodes a scalar or
    its half that way. A random scalar gives an m with bit 252 set only once in 2^127.
    """
    for m, digits, factor in product((0, 2**252 - 1, ORDER - 1), (255, 256), (1, 2)):
        yield factor * (2 * m - (2**digits - 1)) % ORDER


def _edge_values() -> Iterator[Case]:
    identity, element = MULTIPLES[0], MULTIPLES[7]
    with_bit_255 = flip(element, 31, bit=7)
    for k in (*SCALAR_EDGES, *_LADDER_SCALARS, *_extreme_recodings()):
        yield edge_value("ristretto255_mul_base", scalar=le(k))
        yield edge_value("ristretto255_mul", scalar=le(k), element=element)
    for k in (0, 1, 2, 3, 2**252 // 3):
        yield edge_value("ristretto255_mul", scalar=le(k), element=identity)
    for odd in (identity, with_bit_255, le(P)):
        yield edge_value("ristretto255_validate", element=odd)
        yield edge_value("ristretto255_mul", scalar=le(ORDER - 1), element=odd)
    for odd in (*spoiled_elements(element), *NEARLY_IDENTITY):
        yield edge_value("ristretto255_validate", element=odd)
        yield edge_value("ristretto255_add", a=odd, b=element)
        yield edge_value("ristretto255_sub", a=element, b=odd)
    for odd in spoiled_elements(element):
        yield edge_value("ristretto255_mul", scalar=le(3), element=odd)
    for a, b in product((identity, element, with_bit_255), repeat=2):
        yield edge_value("ristretto255_add", a=a, b=b)
        yield edge_value("ristretto255_sub", a=a, b=b)
    for half in (0, 1, P, ALL_ONES):
        yield edge_value("ristretto255_from_hash", hash=2 * le(half))


def _random_case(check: Check, random: Random) -> None:
    a = check("ristretto255_from_hash", hash=carry_prone(random, 64))["out"]
    b = check("ristretto255_mul_base", scalar=carry_prone(random))["out"]
    check("ristretto255_validate", element=flip(a, random.randrange(1, 31)))
    check("ristretto255_add", a=a, b=b)
    check("ristretto255_sub", a=a, b=b)
    check("ristretto255_mul", scalar=carry_prone(random), element=a)


SUITE = Suite(
    "ristretto255",
    _OPERATIONS,
    lambda: (*_known_answers(), *_edge_values()),
    {"group": _random_case},
    (Scenario("ristretto255", _call_each),),
    Section("group", lambda bench: _call_each(bench.measure)),
)
