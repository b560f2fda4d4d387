"""Gives each stay one of the low registers.

Stays are intervals and at most eight overlap, so taking them in turn always works. But LDM and STM
need their words in ascending registers. So a search then exchanges pairs of registers, along chains
of stays that overlap (Kempe chains), while that leaves fewer words out of order.
"""

from collections import defaultdict
from itertools import pairwise
from random import Random

from opaquegen.codegen.targets.armv6m.emitter.operations import Body, Value, lifetimes
from opaquegen.codegen.targets.armv6m.emitter.scheduling import follows
from opaquegen.codegen.targets.armv6m.instructions import LOW_REGISTERS

_ROUNDS = 60  # of trying to mend each pair that is out of order


def allocate(body: Body) -> dict[Value, int]:
    spans = lifetimes(body)
    registers: dict[Value, int] = {}
    neighbours: dict[Value, list[Value]] = defaultdict(list)
    active: list[Value] = []
    for value, (start, _) in spans.items():
        active = [other for other in active if spans[other][1] > start]
        free = set(LOW_REGISTERS).difference(registers[other] for other in active)
        registers[value] = min(free) if value.register is None else value.register
        for other in active:
            neighbours[other].append(value)
        neighbours[value] = list(active)
        active.append(value)
    _put_in_order(registers, neighbours, _wanted_order(body))
    return registers


def _wanted_order(body: Body) -> list[tuple[Value, Value]]:
    return [
        (first.target or first.sources[0], second.target or second.sources[0])
        for first, second in pairwise(body.operations)
        if follows(first, second)
    ]


def _put_in_order(
    registers: dict[Value, int],
    neighbours: dict[Value, list[Value]],
    pairs: list[tuple[Value, Value]],
) -> None:
    def disordered() -> list[tuple[Value, Value]]:
        return [pair for pair in pairs if registers[pair[0]] >= registers[pair[1]]]

    def exchange(chain: list[Value], first: int, second: int) -> None:
        for value in chain:
            registers[value] = first + second - registers[value]

    draw = Random(0).random  # unlike its other methods, this one is the same in every Python
    wrong = disordered()
    for _ in range(_ROUNDS * len(pairs)):
        if not wrong:
            return
        # Moving a word that is in order already can make room for the others.
        choices = wrong if draw() < 0.5 else pairs
        value = choices[int(draw() * len(choices))][draw() < 0.5]
        both = registers[value], int(draw() * len(LOW_REGISTERS))
        chain = [value]
        for link in chain:
            chain += [v for v in neighbours[link] if registers[v] in both and v not in chain]
        if all(link.register is None for link in chain):
            exchange(chain, *both)
            if len(after := disordered()) <= len(wrong):
                wrong = after
            else:
                exchange(chain, *both)
