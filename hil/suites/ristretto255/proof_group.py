"""The oracle's group operations, as functions from encodings to encodings.

Each element has exactly one encoding, so a proof can take the encoding for the element: the
meaning of a point or a product is its 32 bytes, as a little-endian number. The identity is 0.
"""

from opaquegen.hil.symbolic.terms import Function, Integer, as_result
from opaquegen.reference.errors import MessageError
from opaquegen.reference.ristretto255 import GENERATOR, Element


def _number(element: Element) -> int:
    return int.from_bytes(bytes(element), "little")


def _element(number: int) -> Element:
    return Element.decode(number.to_bytes(32, "little"))


def _is_valid(number: int) -> int:
    try:
        _element(number)
    except MessageError:
        return 0
    return 1


def _multiply(k: int, number: int) -> int:
    return _number(k * _element(number)) if _is_valid(number) else 0


def _from_hash(digest: int) -> int:
    return _number(Element.from_hash(digest.to_bytes(64, "little")))


_IS_VALID = Function("decoding", 1, _is_valid)
MULTIPLY = Function("scalar multiplication", 256, _multiply)
FROM_HASH = Function("hashing to the group", 256, _from_hash)
GENERATOR_ENCODING = _number(GENERATOR)


def is_valid(encoding: Integer) -> Integer:
    result = as_result(encoding)
    return 1 if result and result.function in (MULTIPLY, FROM_HASH) else _IS_VALID(encoding)
