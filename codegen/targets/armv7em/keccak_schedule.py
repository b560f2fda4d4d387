"""Chooses the order of a Keccak round's rows, so that few values have to be loaded again.

A row needs five of theta's ten corrections in registers. The two rows with y = 0 also need a half
of iota's constant. There are not registers enough to keep them all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from opaquegen.codegen.kernels.keccak import MOVES, ROWS, Column, Row


@dataclass(frozen=True)
class ConstantHalf:
    """The even or the odd bits of iota's constant."""

    half: int


Need = Column | ConstantHalf
"""A column stands for its correction."""


@dataclass(frozen=True)
class Schedule:
    """An order of the rows, and what is in registers for each."""

    rows: Sequence[Row]
    resident_at_first: Sequence[Need]
    swaps: Sequence[dict[Need, Need]]
    """For each row: what it must load, and whose registers those take."""

    @property
    def stored(self) -> set[Need]:
        return {need for swaps in self.swaps for need in swaps if isinstance(need, Column)}

    @property
    def cost(self) -> int:
        """The stores and loads of corrections and constants."""
        return len(self.stored) + sum(map(len, self.swaps))


@cache
def _needs(row: Row, capacity: int) -> list[Need]:
    """A constant that does not fit is left out. The round must then find it a register itself."""
    corrections = [MOVES[word].source.column for word in row]
    takes_constant = row[0].y == 0 and capacity > len(corrections)
    return [*corrections, ConstantHalf(row[0].half)] if takes_constant else [*corrections]


def _schedule(rows: Sequence[Row], capacity: int) -> Schedule:
    """A row that lacks a value gives up the one that is needed last."""
    future = [need for row in rows for need in _needs(row, capacity)]
    at_first: list[Need] = [need for need in dict.fromkeys(future) if isinstance(need, Column)]
    resident, swaps = at_first[:capacity], []
    for row in rows:
        needs = _needs(row, capacity)
        resident.sort(key=(future + resident).index)
        swaps.append({need: resident.pop() for need in needs if need not in resident})
        resident += swaps[-1]
        del future[: len(needs)]
    return Schedule(rows, at_first[:capacity], swaps)


def _neighbours(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """The orders that reverse one stretch of rows, or move a stretch's first row to its end."""
    for start, end in combinations(range(len(rows) + 1), 2):
        before, stretch, after = rows[:start], rows[start:end], rows[end:]
        yield [*before, *reversed(stretch), *after]
        yield [*before, *stretch[1:], stretch[0], *after]


@cache
def best_schedule(capacity: int) -> Schedule:
    """For this many registers: it improves an order until no neighbour of it is cheaper."""
    best = _schedule(ROWS, capacity)
    while True:
        others = (_schedule(rows, capacity) for rows in _neighbours(best.rows))
        cheapest = min(others, key=lambda each: each.cost)
        if cheapest.cost >= best.cost:
            return best
        best = cheapest
