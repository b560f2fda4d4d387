"""The scalar operations are contracts. The oracle's are plain `%` and `pow`, which terms have."""

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.symbolic.claims import SuiteProof
from opaquegen.hil.symbolic.contracts import Contract, Kind, Layer, Pointer, byte_array, output
from opaquegen.hil.symbolic.terms import Integer, from_bytes, is_reduced
from opaquegen.reference import scalar


def _reduced(value: Integer) -> Integer:
    if not is_reduced(value, scalar.ORDER):
        raise Unproved("is not shown to be below the group order")
    return value


SCALAR = Kind("a scalar", 32, 4, _reduced, _reduced)


def _reduction(symbol: str, size: int) -> Contract:
    return Contract(
        symbol,
        Layer.SCALARS,
        f"reduces {size} bytes modulo the group order",
        (output("r", SCALAR), Pointer("data", byte_array(size))),
        lambda data: {"r": scalar.from_bytes(data)},
    )


_CONTRACTS = (
    _reduction("og_sc_from_bytes", 32),
    _reduction("og_sc_from_wide", 64),
    Contract(
        "og_sc_is_canonical",
        Layer.SCALARS,
        "says whether 32 bytes are below the group order",
        (Pointer("data", byte_array(32)),),
        lambda data: {"result": from_bytes(data) < scalar.ORDER},
    ),
    Contract(
        "og_sc_invert",
        Layer.SCALARS,
        "inverts modulo the group order",
        (output("r", SCALAR), Pointer("a", SCALAR)),
        lambda a: {"r": scalar.invert(a)},
        same=(("r", "a"),),
    ),
)

PROOF = SuiteProof(contracts=lambda _recipe: _CONTRACTS)
