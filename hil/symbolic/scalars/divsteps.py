"""Follows the calls of an inversion, and counts the divsteps that they really take.

Let f(n) and g(n) be the numbers after n steps of the definition in `codegen/parts/scalar/`, from
delta = 1/2, f(0) = the modulus and g(0) = a. Let d(n) and e(n) be what the same steps make of 0 and
1, modulo the prime. Each call must be given exactly the words that continue this one sequence.

That rests on four facts about the definition, which are argued here and not by machine:

1. The next k steps depend only on delta and the low k bits of f and g. So a batch that starts from
   the low words and the unit matrix gives the true matrix of up to 32 steps.
2. The sizes of the entries in a row of that matrix add up to at most 2^k. f stays odd, f and g stay
   at most the modulus in size, and their greatest common divisor stays the same.
3. Steps are linear, so f(n) = a * d(n) modulo the prime.
4. Once g(n) is 0, f(n) is 1 or -1, and so d(n) * f(n) is 1 / a. If a is 0, f(n) is the modulus and
   that product is 0. Either way it is a^(prime - 2).

`inversion_proof.py` checks what 1 and 2 need of a single step. `STEP_BOUND` is assumed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from opaquegen.codegen.parts.scalar.divsteps import (
    BATCH_STEPS,
    FIRST_ZETA,
    STATE,
    STEP_BOUND,
    STEPS_PER_CALL,
)
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK, Bound, Contract, to_words
from opaquegen.hil.symbolic.scalars.numbers import Cell, Limb, Number, NumberMemory, number_in
from opaquegen.hil.symbolic.scalars.residues import Residue

_UNIT_MATRIX = [1, 0, 0, 1]
_ROWS = {"fd": slice(3, 5), "ge": slice(5, 7)}  # of a state, by the numbers that each row gives


class _Batch(NamedTuple):
    """A state that holds the matrix from step `start` to step `end`, and zeta after that."""

    start: int
    end: int


class Divsteps:
    """Zeta needs no check: it moves by at most 2 a step, and a machine stops long before 2^29."""

    def __init__(self, memory: NumberMemory) -> None:
        self._memory = memory
        self._a: Number | None = None
        self._batches: dict[Number, _Batch] = {}
        self._words: dict[tuple[str, int], Sequence[Cell]] = {}  # of f(n) and g(n)

    def step(self, contract: Contract, state: Sequence[Cell]) -> Number:
        """The result of `og_sc_divsteps`."""
        zeta, f, g, *matrix = state
        if before := self._batch_of(state, slice(None)):
            start, end = before
        else:
            start = end = self._steps_before(zeta, g)
            low_words = [self._words.get((name, start), [None])[0] for name in "fg"]
            if [f, g] != low_words or matrix != _UNIT_MATRIX:
                raise Unproved(f"the batch after step {start} does not start from f, g and 1")
        if end + STEPS_PER_CALL - start > BATCH_STEPS:
            raise Unproved(f"a batch takes more than {BATCH_STEPS} divsteps")
        result = self._memory.number(len(STATE), contract.result.bound)
        self._batches[result] = _Batch(start, end + STEPS_PER_CALL)
        return result

    def combine(
        self, contract: Contract, row: Sequence[Cell], a: Sequence[Cell], b: Sequence[Cell]
    ) -> Number:
        """The result of `og_sc_combine`."""
        memory, (names, (start, end)) = self._memory, self._row(row)
        # A row times (f, g) or (d, e) is 2^steps times the next value. The routine scales that.
        growth: int = contract.specification(row=[1 << end - start, 0], a=1, b=0)
        if [a, b] == [self._words[name, start] for name in "fg"]:
            if growth != 1 << WORD_BITS:
                raise Unproved(f"a batch takes {end - start} divsteps, and not {BATCH_STEPS}")
            result = self._signed(contract, growth * memory.modulus, growth, (names[0], end))
            self._words[names[0], end] = result.words[1:]
            return result
        allowed = contract.operands[1].bound
        (d, d_bound), (e, e_bound) = (memory.value(x, allowed, "a cofactor") for x in (a, b))
        scale = e.coefficient
        if [d, e] != [cofactor * scale for cofactor in self._cofactors(start)]:
            raise Unproved(f"the batch after step {start} is applied to neither (f, g) nor (d, e)")
        size = max(max(each.limit - 1, -each.minimum) for each in (d_bound, e_bound))
        return self._signed(contract, growth * size, growth * scale, (names[1], end))

    def inverse_of(self, a: Residue) -> Residue | None:
        """What is congruent to a^(prime - 2) after the last batch. None if there was no batch."""
        if self._a is None:
            return None
        steps = max(steps for name, steps in self._words if name == "f")
        if self._a.residue != a:
            raise Unproved("the divsteps do not start from its operand")
        if steps < STEP_BOUND:
            raise Unproved(
                f"it takes {steps} divsteps, in {steps // BATCH_STEPS} batches, and only "
                f"{STEP_BOUND} are known to be enough"
            )
        return self._memory.variable(("d", steps)) * self._memory.variable(("f", steps))

    def _steps_before(self, zeta: Cell, g: Cell) -> int:
        """For a new batch. The first one says which number a is."""
        if before := self._batch_of([zeta], slice(1)):
            return before.end
        if zeta != FIRST_ZETA & WORD_MASK or self._a or not isinstance(g, Limb):
            raise Unproved("a batch starts from a delta that the steps before it did not give")
        self._a, modulus = g.number, self._memory.modulus
        self._memory.value(self._a.words, Bound("at most the modulus", modulus + 1), "the first g")
        self._words = {("f", 0): to_words(modulus, self._a.size), ("g", 0): self._a.words}
        return 0

    def _batch_of(self, cells: Sequence[Cell], place: slice) -> _Batch | None:
        """The state that has these words at that place, if there is one."""
        state = number_in(cells, place)
        return self._batches.get(state) if state else None

    def _row(self, row: Sequence[Cell]) -> tuple[str, _Batch]:
        for names, place in _ROWS.items():
            if batch := self._batch_of(row, place):
                return names, batch
        raise Unproved("it combines by two words that are no row of a batch's matrix")

    def _cofactors(self, steps: int) -> list[Residue]:
        if steps == 0:
            return [Residue.constant(self._memory.modulus, value) for value in (0, 1)]
        return [self._memory.variable((name, steps)) for name in "de"]

    def _signed(self, contract: Contract, size: int, factor: int, name: tuple[str, int]) -> Number:
        """The routine's result is only congruent modulo a power of two. If it fits, it is exact."""
        if size >= contract.modulus // 2:
            raise Unproved("a combination may overflow")
        bound = Bound("a combination", size + 1, -size)
        residue = self._memory.variable(name) * factor
        return self._memory.number(contract.result.words, bound, residue)
