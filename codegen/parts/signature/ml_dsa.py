"""ML-DSA's transforms, with the bounds that its C keeps, and its division by 2 * gamma2."""

from opaquegen.codegen.transforms.definition import Ring, Transform
from opaquegen.codegen.transforms.multipliers import Montgomery32
from opaquegen.reference.ml_dsa import DROPPED_BITS, PARAMETER_SETS, ZETA, Parameters, Q

RING = Ring(Q, ZETA, layers=8)
MULTIPLIER = Montgomery32(Q)

_THREE_BYTES = 2**23 - 1  # z and c are kept transformed, in three bytes for each coefficient
_LARGEST_INPUT = max(2**DROPPED_BITS, *(parameters.gamma1 for parameters in PARAMETER_SETS))
NTT = Transform("ml_dsa_ntt", RING, MULTIPLIER, _LARGEST_INPUT, output_bound=_THREE_BYTES)

# A row is the sum of one Montgomery product for c, and one for each column. Both factors of each
# fit in three bytes. The products are 2^32 times too small, which the inverse's scale makes up for.
_LARGEST_PRODUCT = (Q + 1) // 2 + _THREE_BYTES**2 // 2**32 + 1
_LARGEST_ROW = _LARGEST_PRODUCT * (1 + max(parameters.columns for parameters in PARAMETER_SETS))
INVERSE_NTT = Transform(
    "ml_dsa_inverse_ntt", RING, MULTIPLIER, _LARGEST_ROW, Q - 1, inverse=True, scale=2**32
)

COMMON_SHIFT, RECIPROCAL_BITS = 9, 26


def reciprocal(parameters: Parameters) -> int:
    """For n < q + gamma2, n / (2 * gamma2) is (n >> COMMON_SHIFT) * this >> RECIPROCAL_BITS."""
    divisor, lost = divmod(2 * parameters.gamma2, 1 << COMMON_SHIFT)
    result = -(-(1 << RECIPROCAL_BITS) // divisor)
    largest = Q + parameters.gamma2 >> COMMON_SHIFT
    error = largest * (result * divisor - (1 << RECIPROCAL_BITS))
    if lost or error >> RECIPROCAL_BITS or largest * result >> 32:
        raise ValueError(f"{parameters.name} needs another way to divide by 2 * gamma2")
    return result
