"""Search for the scalars and field elements whose inversion takes the most divsteps.

They go in `hil/suites/scalar.py` and `hil/suites/field.py`. A random number takes about 510 steps,
so random cases cannot tell whether the loop is long enough. Bit i of a number decides step i. The
search fixes the bits from the lowest up, and keeps the choices that have shrunk f and g the least.
It has no random part, and takes about a minute.

    python -m tools.search_slow_inverses
"""

from heapq import nlargest
from typing import NamedTuple

from opaquegen.reference.field import P
from opaquegen.reference.scalar import ORDER

WIDTH = 3000
FREE_BITS = 6
"""The last bits are all tried, since the steps after them can only be left to chance."""


class Prefix(NamedTuple):
    """After n steps modulo m on an a with these low bits, 2^n (f, g) = (um + va, qm + ra)."""

    bits: int
    twice_delta: int
    u: int
    v: int
    q: int
    r: int

    def extended(self, modulus: int, position: int, bit: int) -> "Prefix":
        bits, twice_delta, u, v, q, r = self
        bits |= bit << position
        if not (q * modulus + r * bits) >> position & 1:
            return Prefix(bits, twice_delta + 2, 2 * u, 2 * v, q, r)
        if twice_delta > 0:
            return Prefix(bits, 2 - twice_delta, 2 * q, 2 * r, q - u, r - v)
        return Prefix(bits, twice_delta + 2, 2 * u, 2 * v, q + u, r + v)

    def size(self) -> float:
        """How large f and g still are. Later steps will even out the two by delta bits."""
        f, g = self.u**2 + self.v**2, self.q**2 + self.r**2
        weight: float = 2 ** (self.twice_delta / 2)
        return f / weight + g * weight


def steps(number: int, modulus: int = ORDER) -> int:
    """How many divsteps bring g to zero, with delta starting at 1/2."""
    twice_delta, f, g, count = 1, modulus, number, 0
    while g:
        if g & 1 and twice_delta > 0:
            twice_delta, f, g = -twice_delta, g, -f
        twice_delta, g, count = twice_delta + 2, (g + f if g & 1 else g) >> 1, count + 1
    return count


def slowest(modulus: int) -> list[int]:
    searched = modulus.bit_length() - 1 - FREE_BITS
    kept = [Prefix(0, 1, 1, 0, 0, 1)]
    for position in range(searched):
        longer = [prefix.extended(modulus, position, bit) for prefix in kept for bit in (0, 1)]
        kept = nlargest(WIDTH, longer, key=Prefix.size)
    numbers = (p.bits | top << searched for p in kept for top in range(1 << FREE_BITS))
    return nlargest(3, numbers, key=lambda number: steps(number, modulus))


def main() -> None:
    for name, modulus in (("Scalars", ORDER), ("Field elements", P)):
        print(name)
        for number in slowest(modulus):
            print(f"{number:#x}: {steps(number, modulus)} steps")


if __name__ == "__main__":
    main()
