"""Ways to multiply a coefficient by a constant modulo q, without a division.

Each gives a small result, whatever the size of the coefficient. So a multiplication by 1 also
serves as the reduction.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

_WORD = 1 << 32


def _centred(number: int, modulus: int) -> int:
    return (number + modulus // 2) % modulus - modulus // 2


@dataclass(frozen=True)
class Multiplier(ABC):
    q: int

    name: ClassVar[str]
    """Its C is in `templates/transforms/NAME.c.j2`."""
    bits: ClassVar[int]
    """The width of a coefficient, which is signed."""
    layers_per_pass: ClassVar[int]
    """How many layers fit in a Cortex-M4's registers, beside this method's constants."""

    @property
    def limit(self) -> int:
        """The largest magnitude that a coefficient can hold."""
        return (1 << self.bits - 1) - 1

    @abstractmethod
    def encode(self, factor: int) -> int:
        """The signed 32-bit constant that stands for `factor` in a table."""

    @abstractmethod
    def product_bound(self, bound: int) -> int:
        """The largest magnitude of a result, for a coefficient of magnitude up to `bound`."""


class Montgomery32(Multiplier):
    """Adds the multiple of q that clears the low word of a 64-bit product, and drops that word."""

    name = "montgomery32"
    bits = 32
    layers_per_pass = 2

    @property
    def minus_q_inverse(self) -> int:
        return pow(-self.q, -1, _WORD)

    def encode(self, factor: int) -> int:
        return _centred(factor * _WORD, self.q)

    def product_bound(self, bound: int) -> int:
        return (bound * (self.q // 2) + _WORD // 2 * self.q) // _WORD + 1


class Plantard16(Multiplier):
    """Plantard's method for signed 16-bit coefficients, which needs only 32-bit products.

    The constant already includes 1/q modulo 2^32. The result is the high half of u * q + offset,
    where u is the high half of the 32-bit product of the coefficient and the constant.
    """

    name = "plantard16"
    bits = 16
    layers_per_pass = 3

    @property
    def offset(self) -> int:
        """Makes up for the low half of the product, which was dropped, and for negative inputs."""
        return 2 * self.q

    def encode(self, factor: int) -> int:
        return _centred(_centred(-factor * _WORD, self.q) * pow(self.q, -1, _WORD), _WORD)

    def product_bound(self, bound: int) -> int:
        return (self.q + 1) // 2
