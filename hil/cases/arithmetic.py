"""Cases for the field, scalars, ristretto255 and X25519."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random

from opaquegen.hil.cases.inputs import RandomScript, carry_prone, flip, le
from opaquegen.hil.runner.case import Case, Check, Origin, one_call
from opaquegen.reference.field import P
from opaquegen.reference.known_answers import cpace, ristretto255, x25519
from opaquegen.reference.scalar import ORDER

_TOP = 2**256 - 1
_ALTERNATE_WORDS = _TOP // (2**32 + 1)
_FIELD_PAIRED = (0, 1, P - 1, P + 1, 2**255, 2 * P - 1, 2 * P + 1, _TOP, _ALTERNATE_WORDS)
_FIELD_EDGES = (*_FIELD_PAIRED, 18, 19, 37, 38, P, 2**255 - 1, 2 * P, _TOP - _ALTERNATE_WORDS)
_SCALAR_PAIRED = (0, 1, ORDER - 1, ORDER + 1, _TOP)
_SCALAR_EDGES = (*_SCALAR_PAIRED, 2, 8, ORDER // 2, ORDER, 2**252 - 1, 2**252, 15 * ORDER, 2**255)
_WIDE_EDGES = (*_SCALAR_EDGES, 2**256, ORDER << 256, ORDER**2 - 1, 2**511, 2**512 - 1)

_known = partial(one_call, "known answer", Origin.KNOWN)
_edge = partial(one_call, "edge value", Origin.EDGE)


def fixed_cases() -> Iterator[Case]:
    yield from _field_edges()
    yield from _scalar_edges()
    yield from _group_answers()
    yield from _group_edges()
    yield from _x25519_cases()


def _field_edges() -> Iterator[Case]:
    for operation, a, b in product(("fe_add", "fe_sub", "fe_mul"), _FIELD_PAIRED, _FIELD_PAIRED):
        yield _edge(operation, a=le(a), b=le(b))
    for operation, a in product(("fe_sqr", "fe_reduce", "fe_invert"), _FIELD_EDGES):
        yield _edge(operation, a=le(a))


def _scalar_edges() -> Iterator[Case]:
    yield from (_edge("scalar_reduce", wide=le(wide, 64)) for wide in _WIDE_EDGES)
    for a, b in product(_SCALAR_PAIRED, repeat=2):
        yield _edge("scalar_mul", a=le(a), b=le(b))
    yield from (_edge("scalar_invert", scalar=le(a)) for a in _SCALAR_EDGES)


def _group_answers() -> Iterator[Case]:
    multiples = ristretto255.MULTIPLES
    for i, element in multiples.items():
        answer = {"out": element}
        yield _known("ristretto255_validate", element=element, published={"status": 0})
        yield _known("ristretto255_mul_base", scalar=le(i), published=answer)
        yield _known("ristretto255_mul", scalar=le(i), element=multiples[1], published=answer)
        if i - 1 in multiples:
            previous = multiples[i - 1]
            yield _known("ristretto255_add", a=previous, b=multiples[1], published=answer)
            yield _known("ristretto255_sub", a=element, b=previous, published={"out": multiples[1]})
    for encoding in ristretto255.BAD_ENCODINGS:
        yield _known("ristretto255_validate", element=encoding, published={"status": -5})
    for uniform, element in ristretto255.FROM_HASH:
        yield _known("ristretto255_from_hash", hash=uniform, published={"out": element})


def _group_edges() -> Iterator[Case]:
    identity, element = ristretto255.MULTIPLES[0], ristretto255.MULTIPLES[7]
    with_bit_255 = flip(element, 31, bit=7)
    for k in _SCALAR_EDGES:
        yield _edge("ristretto255_mul_base", scalar=le(k))
        yield _edge("ristretto255_mul", scalar=le(k), element=element)
    for odd in (identity, with_bit_255, le(P)):
        yield _edge("ristretto255_validate", element=odd)
        yield _edge("ristretto255_mul", scalar=le(ORDER - 1), element=odd)
    for a, b in product((identity, element, with_bit_255), repeat=2):
        yield _edge("ristretto255_add", a=a, b=b)
        yield _edge("ristretto255_sub", a=a, b=b)
    for half in (0, 1, P, _TOP):
        yield _edge("ristretto255_from_hash", hash=2 * le(half))


def _x25519_cases() -> Iterator[Case]:
    for scalar, u, result in x25519.PRODUCTS:
        yield _known("x25519", scalar=scalar, u=u, published={"out": result})
    yield _known("x25519_base", scalar=le(9), published={"out": x25519.ITERATED[1]})
    for u in (*cpace.X25519_LOW_ORDER, le(2), le(P + 9), le(_TOP)):
        yield _edge("x25519", scalar=le(_TOP), u=u)
    yield from (_edge("x25519_base", scalar=le(k)) for k in (0, _TOP))


def _random_field(check: Check, random: Random) -> None:
    for operation in ("fe_add", "fe_sub", "fe_mul"):
        check(operation, a=carry_prone(random), b=carry_prone(random))
    for operation in ("fe_sqr", "fe_reduce", "fe_invert"):
        check(operation, a=carry_prone(random))


def _random_scalars(check: Check, random: Random) -> None:
    check("scalar_reduce", wide=carry_prone(random, 64))
    check("scalar_mul", a=carry_prone(random), b=carry_prone(random))
    check("scalar_invert", scalar=carry_prone(random))


def _random_group(check: Check, random: Random) -> None:
    a = check("ristretto255_from_hash", hash=carry_prone(random, 64))["out"]
    b = check("ristretto255_mul_base", scalar=carry_prone(random))["out"]
    check("ristretto255_validate", element=flip(a, random.randrange(1, 31)))
    check("ristretto255_add", a=a, b=b)
    check("ristretto255_sub", a=a, b=b)
    check("ristretto255_mul", scalar=carry_prone(random), element=a)


def _random_x25519(check: Check, random: Random) -> None:
    check("x25519_base", scalar=carry_prone(random))
    check("x25519", scalar=carry_prone(random), u=carry_prone(random))


RANDOM_SCRIPTS: dict[str, RandomScript] = {
    "field": _random_field,
    "scalars": _random_scalars,
    "group": _random_group,
    "X25519": _random_x25519,
}
