"""What a number-theoretic transform (NTT) computes, with no word about how.

The ring is the polynomials modulo X^256 + 1 and a prime q. There X^256 + 1 splits into factors
X^d - point, and the NTT of a polynomial is the list of its remainders by those factors. For ML-DSA
d is 1, and for ML-KEM it is 2.
"""

from dataclasses import dataclass
from functools import cache

from opaquegen.codegen.transforms.multipliers import Multiplier

COEFFICIENTS = 256


def bit_reversed(number: int, bits: int) -> int:
    return int(f"{number:0{bits}b}"[::-1], 2)


@dataclass(frozen=True)
class Ring:
    q: int
    root: int
    """A root of X^n + 1 modulo q, where n is the number of factors. The standards call it zeta."""
    layers: int
    """There are 2^layers factors."""

    def __post_init__(self) -> None:
        if pow(self.root, self.factors, self.q) != self.q - 1:
            raise ValueError(f"{self.root}^{self.factors} is not -1 modulo {self.q}")

    @property
    def factors(self) -> int:
        return 1 << self.layers

    def point(self, factor: int) -> int:
        """The constant of a factor X^d - point, in the order of FIPS 203 and 204."""
        return pow(self.root, 2 * bit_reversed(factor, self.layers) + 1, self.q)


@dataclass(frozen=True)
class Transform:
    """The C function `og_NAME`, which transforms 256 signed coefficients in place."""

    name: str
    ring: Ring
    multiplier: Multiplier
    input_bound: int
    """No coefficient that it is given may have a larger magnitude."""
    output_bound: int
    """No coefficient that it leaves has a larger magnitude."""
    inverse: bool = False
    scale: int = 1
    """An inverse transform also multiplies its result by this, which costs nothing."""

    def __post_init__(self) -> None:
        if self.multiplier.q != self.ring.q:
            raise ValueError(f"the ring and the multiplier of {self.name} have different moduli")
        if self.scale != 1 and not self.inverse:
            raise ValueError(f"{self.name} cannot have a scale, as it is not an inverse")

    @property
    def symbol(self) -> str:
        return f"og_{self.name}"

    @property
    def equation(self) -> str:
        scale = f"{self.scale % self.ring.q} * " if self.scale != 1 else ""
        return f"f = {scale}NTT{'^-1' if self.inverse else ''}(f) (mod {self.ring.q})"

    def row(self, index: int) -> dict[int, int]:
        """Output `index` as a sum of inputs: the weight, modulo q, of each input by its index."""
        ring, q = self.ring, self.ring.q
        degree = COEFFICIENTS // ring.factors
        position, offset = divmod(index, degree)
        powers = _powers(ring)
        if self.inverse:  # interpolation; point^-k is point^(2n - k)
            scale = self.scale * pow(ring.factors, -1, q)
            weights = [scale * of_point[-position] % q for of_point in powers]
        else:  # X^d is replaced by the point
            weights = powers[position][: ring.factors]
        return {degree * i + offset: weight for i, weight in enumerate(weights)}


@cache
def _powers(ring: Ring) -> list[list[int]]:
    """For each factor, the powers of its point up to the last before they repeat."""
    order = 2 * ring.factors
    of_root = [pow(ring.root, k, ring.q) for k in range(order)]
    exponents = (of_root.index(ring.point(factor)) for factor in range(ring.factors))
    return [[of_root[exponent * k % order] for k in range(order)] for exponent in exponents]
