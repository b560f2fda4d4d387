"""The values of X25519's self-test."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference.known_answers.x25519 import PRODUCTS
from opaquegen.reference.x25519 import x25519


def _values() -> dict[str, bytes]:
    scalar, u, product = PRODUCTS[0]
    return {"scalar": scalar, "u": u, "known_product": product, "known_public_key": x25519(scalar)}


SELF_TEST = SelfTest(
    "Both functions of x25519.h.",
    _values,
)
