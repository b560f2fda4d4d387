"""The scalar operations are contracts. The oracle's are plain `%` and `pow`, which terms have."""

from collections.abc import Callable
from typing import Any

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.parts.field import inversion
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.parts.scalar import divsteps
from opaquegen.codegen.parts.scalar.library import scalar_routines
from opaquegen.codegen.parts.scalar.order import CANONICAL
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.words.program import Routine
from opaquegen.hil.symbolic.claims import SuiteProof
from opaquegen.hil.symbolic.contracts import Contract, Kind, Layer, Pointer, byte_array, output
from opaquegen.hil.symbolic.scalars.operations import Arithmetic
from opaquegen.hil.symbolic.terms import Integer, from_bytes, is_reduced
from opaquegen.reference import scalar


def _reduced(value: Integer) -> Integer:
    if not is_reduced(value, scalar.ORDER):
        raise Unproved("is not shown to be below the group order")
    return value


SCALAR = Kind("a scalar", 32, 4, _reduced, _reduced)
_SCALARS = Arithmetic(scalar.ORDER, scalar_routines, operand=CANONICAL, result=CANONICAL)


def _reduction(symbol: str, size: int) -> Contract:
    return Contract(
        symbol,
        Layer.SCALARS,
        f"reduces {size} bytes modulo the group order",
        (output("r", SCALAR), Pointer("data", byte_array(size))),
        lambda data: {"r": scalar.from_bytes(data)},
        proof=_SCALARS.gives(lambda data: data),
    )


def _operation(symbol: str, verb: str, formula: Callable[..., Any]) -> Contract:
    return Contract(
        symbol,
        Layer.SCALARS,
        f"{verb} modulo the group order",
        (output("r", SCALAR), Pointer("a", SCALAR), Pointer("b", SCALAR)),
        lambda a, b: {"r": formula(a, b) % scalar.ORDER},
        same=(("r", "a"), ("r", "b")),
        proof=_SCALARS.gives(formula),
    )


_CONTRACTS = (
    _reduction("og_sc_from_bytes", 32),
    _reduction("og_sc_from_wide", 64),
    _operation("og_sc_add", "adds", lambda a, b: a + b),
    _operation("og_sc_mul", "multiplies", lambda a, b: a * b),
    Contract(
        "og_sc_is_canonical",
        Layer.SCALARS,
        "says whether 32 bytes are below the group order",
        (Pointer("data", byte_array(32)),),
        lambda data: {"result": from_bytes(data) < scalar.ORDER},
        proof=_SCALARS.tests_range(),
    ),
    Contract(
        "og_sc_invert",
        Layer.SCALARS,
        "inverts modulo the group order",
        (output("r", SCALAR), Pointer("a", SCALAR)),
        lambda a: {"r": scalar.invert(a)},
        same=(("r", "a"),),
        proof=_SCALARS.inverts(),
    ),
)


def _field_routines(_recipe: Recipe) -> list[Routine]:
    plain = [P25519.routines()[name] for name in ("reduce", "mul")]
    return [*plain, divsteps.steps(), divsteps.combination(), inversion.shrinking()]


_ELEMENT = byte_array(32, alignment=4)
_FIELD_INVERSION = Contract(
    "og_fe_invert",
    Layer.SCALARS,
    "gives a tight a^(p - 2), by divsteps",
    (output("out", _ELEMENT), Pointer("a", _ELEMENT)),
    lambda a: {},  # only the curve operations call it, and they give it that meaning themselves
    same=(("out", "a"),),
    proof=Arithmetic(P25519.p, _field_routines, P25519.loose, P25519.tight).inverts(),
)


def _contracts(recipe: Recipe) -> list[Contract]:
    return [*_CONTRACTS, *[_FIELD_INVERSION] * inversion.by_divsteps(recipe)]


# The public functions have no chains: they share a C file with these, and compilers inline them.
PROOF = SuiteProof(contracts=_contracts)
