"""X25519's public functions. The ladder and Elligator 2 are contracts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from opaquegen.hil.symbolic.claims import SuiteProof, chain
from opaquegen.hil.symbolic.contracts import Contract, Count, Layer, Pointer, byte_array, output
from opaquegen.hil.symbolic.curves import ladder
from opaquegen.hil.symbolic.curves.discharge import Theory
from opaquegen.hil.symbolic.curves.meanings import Meaningless, Number, expect
from opaquegen.hil.symbolic.oracle import StandIn, Symbolic
from opaquegen.hil.symbolic.terms import Function, Integer, from_bytes, is_reduced
from opaquegen.reference import field, x25519

_BYTES = byte_array(32)

LADDER = Function(
    "X25519's ladder", 256, lambda k, u: from_bytes(x25519.multiply(k, u.to_bytes(32, "little")))
)
ELLIGATOR2 = Function("Elligator 2", 256, lambda r: x25519.elligator2(field.Residue(r)).value)


def _multiply(scalar: Integer, u: Any) -> Any:
    assert len(u) == 32
    return LADDER(scalar, from_bytes(u) % 2**255).to_bytes(32, "little")


@dataclass(frozen=True)
class _FieldInput(Symbolic):
    """What the oracle has in place of the `Residue` that it gives to Elligator 2."""

    value: Integer


def _low_255_bits(data: Any) -> _FieldInput:
    return _FieldInput(from_bytes(data) % 2**255)


def _elligator2(r: _FieldInput) -> Any:
    return ELLIGATOR2(r.value).to_bytes(32, "little")


def _ladder_to_u(state: Sequence[Any], swap: Integer) -> list[Number]:
    """The oracle's ladder reads 255 bits of the scalar, and as many of u."""
    finished = ladder.unswapped(state, swap)
    u = expect(finished.u, Number, "the u that was given").value
    if len(finished.bits) != 255:
        raise Meaningless(f"the ladder has taken {len(finished.bits)} steps, and not 255")
    if not is_reduced(u, 2**255):
        raise Meaningless("bit 255 of u is not cleared")
    return [Number.of(LADDER(finished.scalar, u))]


def _map_to_curve(r: Sequence[Any]) -> list[Number]:
    return [Number.of(ELLIGATOR2(expect(r[0], Number, "a number").value))]


_THEORY = Theory(
    {**ladder.OPERATIONS, "og_ladder_to_u": _ladder_to_u, "og_elligator2": _map_to_curve}
)

_CONTRACTS = (
    Contract(
        "og_montgomery_mul_clamped",
        Layer.CURVES,
        "is the function X25519 of RFC 7748",
        (output("out", _BYTES), Pointer("scalar", _BYTES), Pointer("u", _BYTES)),
        lambda scalar, u: {"out": x25519.x25519(scalar, u)},
        same=(("out", "scalar"), ("out", "u")),
        proof=_THEORY.prove,
    ),
    Contract(
        "og_montgomery_from_hash",
        Layer.CURVES,
        "maps the low 255 bits of 32 bytes to a point, with Elligator 2",
        (output("out", _BYTES), Pointer("digest", _BYTES), Count("size", [32])),
        lambda digest, size: {"out": _elligator2(_low_255_bits(digest))},
        same=(("out", "digest"),),
        proof=_THEORY.prove,
    ),
)

PROOF = SuiteProof(
    chains=(chain("x25519"), chain("x25519_base")),
    contracts=lambda _recipe: _CONTRACTS,
    stand_ins=(
        StandIn(x25519, "multiply", _multiply),
        StandIn(field, "from_255_bits", _low_255_bits),
        StandIn(x25519, "elligator2", _elligator2),
    ),
)
