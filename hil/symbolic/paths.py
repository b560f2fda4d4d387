"""Follows a computation along each of its paths.

When Python asks whether a symbolic value is true, the current `Path` picks an answer and notes it
as a fact. `explore` runs the computation again for each answer that was not picked. No solver is
asked whether an answer is possible, so some paths have facts that contradict each other. That is
found out later, and only for a path on which something goes wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.symbolic.bits import TRUE, Atom, Bit, conjuncts

_T = TypeVar("_T")
_MOST_PATHS = 300

CONFLICTS: list[frozenset[Bit]] = []
"""Sets of bits that the solver has shown are never all true. Samples tend to meet the same ones."""


class Path:
    """All that is known about the inputs that lead one way through a computation."""

    def __init__(self, before: Path | None = None, given: Iterable[Bit] = ()) -> None:
        self.facts: set[Bit] = set(before.facts) if before else {TRUE}
        self.assumptions: set[str] = set(before.assumptions) if before else set()
        """The reasons for those facts that exclude inputs, and do not just tell paths apart."""
        self.serial: int = before.serial if before else 0
        """Counts the values that nothing is known about, so that each gets a name of its own."""
        self.results: dict[Atom, object] = {}
        """The results of functions that this run computed, each with the `place` at the time."""
        self.place: object = None
        self.guesses: list[Bit] = []
        """The bits that this run took to be true, though they might be false."""
        for bit in given:
            self.learn(bit)

    def decide(self, bit: Bit) -> bool:
        if self._rules_out(bit ^ 1):
            self.learn(bit)
            return True
        if self._rules_out(bit):
            self.learn(bit ^ 1)
            return False
        self.guesses.append(bit)
        self.learn(bit)
        return True

    def _rules_out(self, bit: Bit) -> bool:
        facts, added = self.facts, conjuncts(bit)
        return (
            facts.issuperset(conjuncts(bit ^ 1))
            or any(each ^ 1 in facts for each in added)
            or any(facts.issuperset(each.difference(added)) for each in CONFLICTS)
        )

    def learn(self, bit: Bit) -> None:
        self.facts.update(conjuncts(bit))


_CURRENT: ContextVar[Path] = ContextVar("path")


def current_path() -> Path:
    return _CURRENT.get()


def explore(run: Callable[[], _T], before: Path | None = None) -> Iterator[tuple[Path, _T]]:
    """Each path of `run` that continues `before`, with its result. They cover all inputs.

    `run` must do the same each time, as long as it gets the same answers.
    """
    pending: list[list[Bit]] = [[]]
    for _ in range(_MOST_PATHS):
        given = pending.pop()
        path = Path(before, given)
        token = _CURRENT.set(path)
        try:
            result = run()
        finally:
            _CURRENT.reset(token)
        pending += ([*given, *path.guesses[:i], bit ^ 1] for i, bit in enumerate(path.guesses))
        yield path, result
        if not pending:
            return
    raise Unproved(f"it has more than {_MOST_PATHS} paths")
