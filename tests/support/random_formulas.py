"""Seeded random formulas that mix arithmetic, conditions, bits and nested loops."""

from random import Random
from typing import Annotated

from opaquegen.reference.field import Bit, select
from opaquegen.reference.formulas import Bits, choose, join, lookup, repeat, to_bits

_DEEPEST = 2


def _scramble(seed, elements, conditions, k, counts):
    """Adds new values to copies of the lists, and returns the last few."""
    random, elements, conditions = Random(seed), list(elements), list(conditions)

    def element():
        return random.choice(elements[-3:] if random.randrange(2) else elements)

    for _ in range(7):
        a, b, condition, choice = (
            element(),
            element(),
            random.choice(conditions),
            random.randrange(9),
        )
        at = random.randrange(8) + sum(random.randrange(3) * count for count in counts)
        if choice < 2:
            elements.append(a * b + random.choice([0, 7, 3**70]) if choice else a - b)
        elif choice == 2:
            elements.append(select(condition, a, b.constant(at) if not counts else b))
        elif choice == 3:
            conditions.append(random.choice([a.is_negative(), k[at]]) | a.equals(b) & ~condition)
        elif choice == 4:
            elements.append(join(condition, to_bits(a)[3:50], k[at : at + 11]).element())
        elif choice == 5:
            elements.append(lookup([a, b, a + b, element()], k[at : at + 2]))
        elif len(counts) < _DEEPEST:
            step = _step(random.random(), elements, conditions, k, counts)
            turns = random.choice([range(3), range(4, 0, -2), range(1)])
            *made, condition = repeat(
                turns, step, (a, random.choice([b, a.constant(2)]), condition)
            )
            elements, conditions = elements + made, [*conditions, condition]
    return elements[-1] + elements[-3], element(), conditions[-1]


def _step(seed, elements, conditions, k, counts):
    def step(state, count):
        *carried, condition = state
        outer = elements[-2:] + carried
        return _scramble(seed, outer, [*conditions[-1:], condition], k, [*counts, count])

    return step


def _formula(seed):
    def formula(a, b, c, flag: Bit, k: Annotated[Bits, 37]):
        x, y, condition = _scramble(seed, [a, b, c], [flag], k, [])
        return x, condition, choose(condition, y, x), to_bits(y, 13)

    formula.__name__ = f"random{seed}"
    return formula


FORMULAS = [_formula(seed) for seed in range(40)]
globals().update({formula.__name__: formula for formula in FORMULAS})
