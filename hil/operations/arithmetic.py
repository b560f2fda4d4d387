"""The field, scalars, ristretto255 and X25519."""

from collections.abc import Callable

from opaquegen.hil.operations.operation import Operation
from opaquegen.hil.operations.parameters import FieldInput, FieldOutput, Fixed, Output
from opaquegen.reference import field, scalar
from opaquegen.reference.errors import MessageError
from opaquegen.reference.field import Residue
from opaquegen.reference.ristretto255 import GENERATOR, Element
from opaquegen.reference.x25519 import x25519


def _residue(data: bytes) -> Residue:
    return Residue(int.from_bytes(data, "little"))


def _field(
    name: str, operands: str, formula: Callable[..., Residue], header: str = "field.h"
) -> Operation:
    return Operation(
        f"fe_{name}",
        header,
        (FieldOutput("r"), *map(FieldInput, operands)),
        lambda **given: {"r": bytes(formula(*map(_residue, given.values())))},
        returns_status=False,
        canonical=bytes if name == "reduce" else lambda r: bytes(_residue(r)),
    )


def _to_32_bytes(
    name: str, header: str, function: Callable[..., bytes], can_fail: bool = False, **sizes: int
) -> Operation:
    return Operation(
        name,
        f"opaquegen/{header}.h",
        (Output("out", 32), *(Fixed(*operand) for operand in sizes.items())),
        lambda **given: {"out": function(*given.values())},
        returns_status=can_fail,
    )


def _scalar(name: str, formula: Callable[..., int], **sizes: int) -> Operation:
    def function(*operands: bytes) -> bytes:
        return scalar.to_bytes(formula(*map(scalar.from_bytes, operands)))

    return _to_32_bytes(f"scalar_{name}", "ristretto255", function, False, **sizes)


def _group(name: str, formula: Callable[..., Element], can_fail: bool, **sizes: int) -> Operation:
    def function(*operands: bytes) -> bytes:
        return bytes(formula(*operands))

    return _to_32_bytes(f"ristretto255_{name}", "ristretto255", function, can_fail, **sizes)


def _validate(element: bytes) -> dict[str, bytes]:
    Element.decode(element)
    return {}


def _multiply(multiplier: bytes, element: bytes) -> Element:
    return scalar.from_bytes(multiplier) * Element.decode(element)


def _shared_secret(private_key: bytes, u: bytes) -> bytes:
    secret = x25519(private_key, u)
    if not any(secret):
        raise MessageError("the point has small order")
    return secret


FIELD = (
    _field("mul", "ab", lambda a, b: a * b),
    _field("sqr", "a", Residue.square),
    _field("add", "ab", lambda a, b: a + b),
    _field("sub", "ab", lambda a, b: a - b),
    _field("reduce", "a", lambda a: a),
    _field("invert", "a", field.invert, "power_formulas.h"),
)
SCALARS = (
    _scalar("reduce", lambda wide: wide, wide=64),
    _scalar("mul", lambda a, b: a * b, a=32, b=32),
    _scalar("invert", scalar.invert, scalar=32),
)
GROUP = (
    Operation(
        "ristretto255_validate", "opaquegen/ristretto255.h", (Fixed("element", 32),), _validate
    ),
    _group("add", lambda a, b: Element.decode(a) + Element.decode(b), True, a=32, b=32),
    _group("sub", lambda a, b: Element.decode(a) - Element.decode(b), True, a=32, b=32),
    _group("mul", _multiply, True, scalar=32, element=32),
    _group("mul_base", lambda k: scalar.from_bytes(k) * GENERATOR, False, scalar=32),
    _group("from_hash", Element.from_hash, False, hash=64),
)
X25519 = (
    _to_32_bytes("x25519", "x25519", _shared_secret, True, scalar=32, u=32),
    _to_32_bytes("x25519_base", "x25519", x25519, False, scalar=32),
)
