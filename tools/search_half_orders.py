"""Search for the order of 16-bit products that compiles to the fewest cycles for ARMv6-M.

    python -m tools.search_half_orders product|square [--seed N] [--steps N]

This prints an order for `codegen/words/karatsuba.py`. Simulated annealing works on one product of
two-word numbers, which is quick to compile. The result is then polished in the four-word routine,
where three such products share the registers with Karatsuba's sums.
"""

import argparse
import random
from collections.abc import Callable
from functools import cache

from opaquegen.codegen.targets.armv6m.convention import subroutine_convention
from opaquegen.codegen.targets.armv6m.emitter.compiler import (
    HIGH_REGISTERS,
    TACTICS,
    compile_routine,
)
from opaquegen.codegen.targets.armv6m.emitter.frame import lay_out
from opaquegen.codegen.targets.armv6m.emitter.lowering import lower
from opaquegen.codegen.targets.armv6m.emitter.operations import Area
from opaquegen.codegen.targets.armv6m.emitter.spilling import spill
from opaquegen.codegen.words import half_products, karatsuba
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.half_products import Order
from opaquegen.codegen.words.program import Routine

# The first and last temperature. A move that loses d cycles is taken with probability exp(-d / T).
_ANNEALING, _POLISHING = (1.0, 0.25), (1.0, 0.3)
_LONGEST_RUN, _FURTHEST_MOVE = 3, 12


@cache
def _two_word_routine(order: Order, squaring: bool) -> Routine:
    build = Builder(karatsuba.product_contract("search", 2, squaring=squaring))
    a = build.operand("a")
    b = a if squaring else build.operand("b")
    return build.finish(half_products.product(build, "w", a, b, order))


def _estimate(routine: Routine) -> int:
    """The cycles of the body with no LDM or STM, which need the slow passes."""
    batch, thrift = TACTICS[0]
    body = spill(lower(routine, subroutine_convention(routine.contract), batch), thrift)
    lay_out(body, HIGH_REGISTERS)
    bases = [operation.address.base for operation in body.operations if operation.address]
    return len(body.operations) + sum(not (isinstance(b, Area) and b.register) for b in bases)


def cycles(order: Order, *, squaring: bool) -> int:
    routine = karatsuba.four_word_routine("search", squaring=squaring, order=order)
    return compile_routine(routine, subroutine_convention(routine.contract), TACTICS[:2]).cycles


def search(seed: int, steps: int, *, squaring: bool) -> Order:
    chooser = random.Random(seed)
    splits = ("a0", "a1") if squaring else ("a0", "a1", "b0", "b1")
    start = (*splits, *half_products.regular_order(2, squaring=squaring), "m1", "m3", "m5", "m5")

    def anneal(
        order: Order, cost: Callable[[Order], int], count: int, temperatures: tuple[float, float]
    ) -> Order:
        best, cost, (hottest, coldest) = order, cache(cost), temperatures
        for step in range(count):
            allowance = hottest * (coldest / hottest) ** (step / count) * chooser.expovariate(1)
            candidate = _neighbour(order, chooser)
            before, after = (len(_two_word_routine(o, squaring).steps) for o in (order, candidate))
            # An order with many more steps is not worth compiling.
            if after - before <= allowance and cost(candidate) - cost(order) <= allowance:
                order = candidate
                best = min(order, best, key=cost)
        return best

    order = anneal(start, lambda o: _estimate(_two_word_routine(o, squaring)), steps, _ANNEALING)
    return anneal(order, lambda o: cycles(o, squaring=squaring), steps // 10, _POLISHING)


def _neighbour(order: Order, chooser: random.Random) -> Order:
    """The order with two turns exchanged, or with a short run of them moved."""
    turns = list(order)
    if chooser.random() < 1 / 4:
        i, j = chooser.sample(range(len(turns)), 2)
        turns[i], turns[j] = turns[j], turns[i]
        return tuple(turns)
    length = min(chooser.randint(1, _LONGEST_RUN), chooser.randint(1, _LONGEST_RUN))
    start = chooser.randrange(len(order) - length + 1)
    del turns[start : start + length]
    target = max(0, start + chooser.randint(-_FURTHEST_MOVE, _FURTHEST_MOVE))
    return (*turns[:target], *order[start : start + length], *turns[target:])


def main() -> None:
    parser = argparse.ArgumentParser(description="Search for a fast order of 16-bit products.")
    parser.add_argument("kind", choices=("product", "square"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=20_000)
    arguments = parser.parse_args()
    squaring = arguments.kind == "square"
    order = search(arguments.seed, arguments.steps, squaring=squaring)
    print(f"{' '.join(order)}: {cycles(order, squaring=squaring)} cycles")


if __name__ == "__main__":
    main()
