"""Search for scalars whose inversion takes the most divsteps, for `hil/suites/scalar.py`.

A random scalar takes about 510 steps, so random cases cannot tell whether the loop is long enough.
Bit i of a scalar decides step i. The search fixes the bits from the lowest up, and keeps the
choices that have shrunk f and g the least. It has no random part, and takes half a minute.

    python -m tools.search_slow_inverses
"""

from heapq import nlargest
from typing import NamedTuple

from opaquegen.reference.scalar import ORDER

BITS = ORDER.bit_length() - 1
WIDTH = 3000
FREE_BITS = 6
"""The last bits are all tried, since the steps after them can only be left to chance."""


class Prefix(NamedTuple):
    """After n steps on a scalar with these low bits, 2^n (f, g) = (u l + v a, q l + r a)."""

    bits: int
    twice_delta: int
    u: int
    v: int
    q: int
    r: int

    def extended(self, position: int, bit: int) -> "Prefix":
        bits, twice_delta, u, v, q, r = self
        bits |= bit << position
        if not (q * ORDER + r * bits) >> position & 1:
            return Prefix(bits, twice_delta + 2, 2 * u, 2 * v, q, r)
        if twice_delta > 0:
            return Prefix(bits, 2 - twice_delta, 2 * q, 2 * r, q - u, r - v)
        return Prefix(bits, twice_delta + 2, 2 * u, 2 * v, q + u, r + v)

    def size(self) -> float:
        """How large f and g still are. Later steps will even out the two by delta bits."""
        f, g = self.u**2 + self.v**2, self.q**2 + self.r**2
        weight: float = 2 ** (self.twice_delta / 2)
        return f / weight + g * weight


def steps(scalar: int) -> int:
    """How many divsteps bring g to zero, with delta starting at 1/2."""
    twice_delta, f, g, count = 1, ORDER, scalar, 0
    while g:
        if g & 1 and twice_delta > 0:
            twice_delta, f, g = -twice_delta, g, -f
        twice_delta, g, count = twice_delta + 2, (g + f if g & 1 else g) >> 1, count + 1
    return count


def main() -> None:
    kept = [Prefix(0, 1, 1, 0, 0, 1)]
    for position in range(BITS - FREE_BITS):
        longer = [prefix.extended(position, bit) for prefix in kept for bit in (0, 1)]
        kept = nlargest(WIDTH, longer, key=Prefix.size)
    scalars = (p.bits | top << BITS - FREE_BITS for p in kept for top in range(1 << FREE_BITS))
    for scalar in nlargest(3, scalars, key=steps):
        print(f"{scalar:#x}: {steps(scalar)} steps")


if __name__ == "__main__":
    main()
