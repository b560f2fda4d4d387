"""The built-in cases: known answers, edge cases and seeded random ones. Private."""

from collections.abc import Callable, Iterator
from random import Random

from opaquegen.hil.cases import arithmetic, aucpace, cpace, hashing, opaque
from opaquegen.hil.cases.inputs import RandomScript
from opaquegen.hil.runner.case import Case, Check, Origin

DEFAULT_COUNT = 8

_LAYERS = (arithmetic, hashing, opaque, cpace, aucpace)


def builtin_cases(seed: int, count: int) -> Iterator[Case]:
    """Lower layers first, so that the first failure is nearest its cause."""
    for layer in _LAYERS:
        yield from layer.fixed_cases()
        for name, script in layer.RANDOM_SCRIPTS.items():
            for number in range(1, count + 1):
                # Seeded singly, so that a case is the same whatever the count.
                label = f"{name} {number}"
                yield Case(f"random {label}", Origin.RANDOM, _seeded(script, f"{seed} {label}"))


def builtin_case_count(count: int) -> int:
    fixed = sum(1 for layer in _LAYERS for _ in layer.fixed_cases())
    return fixed + count * sum(len(layer.RANDOM_SCRIPTS) for layer in _LAYERS)


def _seeded(script: RandomScript, seed: str) -> Callable[[Check], object]:
    return lambda check: script(check, Random(seed))
