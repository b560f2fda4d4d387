"""A set of suites: all that there are, or those that one tree can run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random

from opaquegen.codegen.manifest import read_manifest
from opaquegen.errors import UsageError
from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.parameters import Arguments
from opaquegen.hil.kit.case import Case, Check, Origin, RandomCase
from opaquegen.hil.kit.suite import Suite

_replaced: dict[Path, Sequence[Suite]] = {}


@contextmanager
def suites_replaced(tree: Path, suites: Sequence[Suite]) -> Iterator[None]:
    """Meanwhile, these are the tree's suites. An emitted folder is run as such a tree."""
    _replaced[tree] = suites
    try:
        yield
    finally:
        del _replaced[tree]


class Catalog:
    def __init__(self, known: Sequence[Suite], parts: Iterable[str] | None = None) -> None:
        """It holds those of the `known` suites that a tree with `parts` can run. None means all."""
        self._known = known
        everything = (part for suite in known for part in suite.parts)
        self.parts = tuple(dict.fromkeys(everything if parts is None else parts))
        self._suites = [suite for suite in known if set(suite.parts) <= set(self.parts)]
        self.operations = {name: op for suite in self for name, op in suite.operations.items()}
        self.scenarios = {each.name: each for suite in self for each in suite.scenarios}

    def __iter__(self) -> Iterator[Suite]:
        return iter(self._suites)

    def of_tree(self, tree: Path) -> "Catalog":
        if tree in _replaced:
            return Catalog(_replaced[tree])
        return Catalog(self._known, read_manifest(tree).parts)

    def known_to(self, tree: Path | None) -> "Catalog":
        """All the suites that a file of cases for this tree may speak of."""
        return Catalog(_replaced[tree]) if tree in _replaced else self

    def named(self, name: str) -> Suite:
        known = {suite.name: suite for suite in self._known}
        if name not in known:
            raise UsageError(f"an emitted folder has no {name} test.")
        return known[name]

    def require(self, parts: Iterable[str], purpose: str) -> None:
        """Refuse `purpose`, which is the subject of the error's sentence, if a part is missing."""
        if missing := [part for part in dict.fromkeys(parts) if part not in self.parts]:
            raise UsageError(
                f"{purpose} needs {', '.join(missing)}, which this tree was generated without.\n"
                f"  Generate it again with {','.join(missing)} added to --only, or without --only."
            )

    def parts_for(self, operation: str, arguments: Arguments) -> list[str]:
        """The parts that a tree needs for this call."""
        for suite in self._known:
            if operation in suite.operations:
                return [*suite.parts, *suite.operations[operation].needs(arguments)]
        choices = ", ".join(self.operations)
        raise UsageError(f"there is no operation {operation!r}. Choose from: {choices}.")

    def operation_for(self, name: str, arguments: Arguments) -> Operation:
        """The operation of this name, if the tree can run it with these arguments."""
        self.require(self.parts_for(name, arguments), f"this call of {name}")
        return self.operations[name]

    def cases(self, seed: int, count: int) -> Iterator[Case]:
        """The built-in cases: known answers, edge cases, and `count` random ones of each kind."""
        for suite in self:
            yield from (replace(case, built_in=True) for case in suite.fixed_cases())
            for name, script in suite.random_cases.items():
                for number in range(1, count + 1):
                    # Each case has its own seed, so that it is the same whatever the count.
                    label = f"{name} {number}"
                    seeded = _seeded(script, f"{seed} {label}")
                    yield Case(f"random {label}", Origin.RANDOM, seeded, built_in=True)

    def case_count(self, count: int) -> int:
        fixed = sum(1 for suite in self for _ in suite.fixed_cases())
        return fixed + count * sum(len(suite.random_cases) for suite in self)


def _seeded(script: RandomCase, seed: str) -> Callable[[Check], object]:
    return lambda check: script(check, Random(seed))
