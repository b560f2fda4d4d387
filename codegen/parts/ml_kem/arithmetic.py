"""ML-KEM's two transforms, and the magnitudes that its coefficients reach between them."""

from opaquegen.codegen.transforms.definition import Ring, Transform
from opaquegen.codegen.transforms.multipliers import Plantard16
from opaquegen.reference.ml_kem import GAMMAS, KEY_BITS, ZETA, K, Q

MULTIPLIER = Plantard16(Q)
Q_INVERSE = pow(Q, -1, 2**32)

REDUCED = MULTIPLIER.product_bound(MULTIPLIER.limit)
NOISE = 2
DECODED = 2**KEY_BITS - 1
"""A key's coefficient is not reduced when it is read."""
TRANSFORMED = 2**14 - 1

LARGEST_PRODUCT = (MULTIPLIER.offset - Q) << 16
"""Plantard's reduction is right for smaller magnitudes. It drops a half word, worth up to 2^16 q,
and what is left of the offset must make up for a negative input."""
assert 2 * DECODED * TRANSFORMED < LARGEST_PRODUCT

_UNDO_PRODUCT = -(2**32) % Q
"""The reduction leaves each product of two polynomials divided by this."""

_RING = Ring(Q, ZETA, layers=7)
NTT = Transform("ml_kem_ntt", _RING, MULTIPLIER, input_bound=Q - 1, output_bound=TRANSFORMED)
INVERSE_NTT = Transform(
    "ml_kem_inverse_ntt",
    _RING,
    MULTIPLIER,
    input_bound=K * REDUCED,
    output_bound=REDUCED,
    inverse=True,
    scale=_UNDO_PRODUCT,
)


def _word(factor: int) -> str:
    return f"0x{MULTIPLIER.encode(factor) % 2**32:08x}"


FACTOR_WORDS = {"ONE": _word(1), "MINUS_ONE": _word(-1), "UNDO_PRODUCT": _word(_UNDO_PRODUCT)}
GAMMA_WORDS = [_word(gamma) for gamma in GAMMAS[::2]]
