"""The formulas of the Montgomery ladder, as steps of the oracle's `x25519.multiply`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from opaquegen.hil.symbolic.bits import FALSE, Bit, differ
from opaquegen.hil.symbolic.curves.meanings import Meaningless, Operation, mistaken, parts, whole
from opaquegen.hil.symbolic.terms import Integer, from_bits, truth


@dataclass(frozen=True, eq=False)
class Ladder:
    """What the oracle's ladder holds once it has read some bits of a scalar."""

    u: object  # the meaning of the element that it started from
    bits: tuple[Bit, ...] = ()  # lowest first, so the newest is at the front
    swapped: Bit = FALSE  # whether the two points have changed places
    has_second: bool = True

    @property
    def scalar(self) -> Integer:
        return from_bits((*self.bits, FALSE))


def unswapped(state: Sequence[Any], swap: Integer) -> Ladder:
    """The ladder, if `swap` brings the multiple of its scalar to the first place."""
    ladder = whole(state, Ladder, "a ladder's state")
    if truth(swap) != ladder.swapped:
        raise Meaningless("the ladder's points are not swapped back by its last bit")
    return ladder


def _start(u: Sequence[Any]) -> list[Any]:
    return parts(Ladder(u[0]))


def _advance(state: Sequence[Any], u: Sequence[Any], swap: Integer) -> list[Any]:
    """A step for the bit 1 is a step for the bit 0, with a swap before it and another after it.

    This leaves out the second swap, so the bit is whether the points are swapped while it steps.
    """
    ladder = whole(state, Ladder, "a ladder's state")
    if u[0] != ladder.u or not ladder.has_second:
        raise mistaken(u, "the difference of the ladder's points")
    bit = differ(ladder.swapped, truth(swap))
    return parts(replace(ladder, bits=(bit, *ladder.bits), swapped=bit))


def _double(state: Sequence[Any], swap: Integer) -> list[Any]:
    """The first point of a step for the bit 0, which does not depend on the second point."""
    ladder = unswapped(state, swap)
    return parts(replace(ladder, bits=(FALSE, *ladder.bits), swapped=FALSE, has_second=False))


OPERATIONS: Mapping[str, Operation] = {
    "og_ladder_start": _start,
    "og_ladder_advance": _advance,
    "og_ladder_double": _double,
}
