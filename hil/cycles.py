"""Counts the modelled cycles and the stack depth of code as it runs in Unicorn."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from unicorn import UC_HOOK_BLOCK
from unicorn.arm_const import UC_ARM_REG_SP

from opaquegen.hil.timing import Instruction, cycles_after, decode

_TOP_OF_MEMORY = 1 << 32


class _Block:
    """Instructions that Unicorn runs without a break. Only the last of them can branch."""

    def __init__(self, instructions: list[Instruction]) -> None:
        self.first, self.last = instructions[0], instructions[-1]
        costs = [cycles_after(*pair) for pair in pairwise(instructions)]
        self.cycles_after_first = sum(costs)
        self.cycles_of_last = costs[-1] if costs else self.last.cycles
        growth = [instruction.stack_growth for instruction in instructions]
        self.deepest_push = max(accumulate((step or 0 for step in growth), initial=0))
        self.computes_sp = None in growth
        self.exits: dict[tuple[int, int], _Passage] = {}


@dataclass(slots=True)
class _Passage:
    """One way into a block, priced once and then only counted."""

    source: _Block | None
    target: _Block
    leaving: int  # cycles that belong to the source, such as its branch's refill
    running: int
    watches_sp: bool
    count: int = 0


class CycleCounter:
    """Once attached to a Unicorn CPU, keeps `cycles` and `lowest_sp` up to date.

    A block is charged whole as it starts. Code is decoded once, so rewritten code needs a new
    counter.
    """

    def __init__(self, cpu: Any) -> None:
        self._cpu = cpu
        self._hook: int | None = None
        self._blocks: dict[tuple[int, int], _Block] = {}
        self._passages: list[_Passage] = []
        self._entries: dict[tuple[int, int], _Passage] = {}
        self._current: _Block | None = None
        self.cycles = 0
        self.lowest_sp = _TOP_OF_MEMORY

    def attach(self) -> None:
        """Start counting. Call it while the CPU is stopped."""
        if self._hook is None:
            self._hook = self._cpu.hook_add(UC_HOOK_BLOCK, self._enter)
            self._cpu.ctl_flush_tb()  # code that is already translated would miss the hook

    def detach(self) -> None:
        if self._hook is not None:
            self._cpu.hook_del(self._hook)
            self._cpu.ctl_flush_tb()
            self._hook = None

    def reset(self) -> None:
        self._current, self.cycles, self.lowest_sp = None, 0, _TOP_OF_MEMORY
        for passage in self._passages:
            passage.count = 0

    def cycles_by_block(self) -> Counter[int]:
        """Cycles by each block's address, with the final branch counted as taken."""
        spent: Counter[int] = Counter()
        for passage in self._passages:
            spent[passage.target.first.address] += passage.count * passage.running
            if passage.source:
                spent[passage.source.first.address] += passage.count * passage.leaving
        if self._current:
            spent[self._current.first.address] += self._current.last.refill
        return spent

    def runs_by_block(self) -> Counter[int]:
        runs: Counter[int] = Counter()
        for passage in self._passages:
            runs[passage.target.first.address] += passage.count
        return runs

    def _enter(self, _cpu: object, address: int, size: int, _user: object) -> None:
        known = self._current.exits if self._current else self._entries
        passage = known.get((address, size))
        if passage is None:
            passage = known[address, size] = _connect(self._current, self._block(address, size))
            self._passages.append(passage)
        passage.count += 1
        self.cycles += passage.leaving + passage.running
        self._current = passage.target
        if passage.watches_sp:
            lowest = self._cpu.reg_read(UC_ARM_REG_SP) - passage.target.deepest_push
            self.lowest_sp = min(self.lowest_sp, lowest)

    def _block(self, address: int, size: int) -> _Block:
        if (address, size) not in self._blocks:
            instructions = decode(bytes(self._cpu.mem_read(address, size)), address)
            # What cannot be decoded is about to fault, and that is the error worth reporting.
            undefined = Instruction(address, size, conditional=False)
            self._blocks[address, size] = _Block(instructions or [undefined])
        return self._blocks[address, size]


def _connect(source: _Block | None, target: _Block) -> _Passage:
    leaving, first_cycles = 0, target.first.cycles
    if source:
        last = source.last
        falls_through = last.conditional and last.end == target.first.address
        if last.refill and not falls_through:
            leaving = last.refill + target.first.needs_two_fetches
        else:
            leaving = 1 - source.cycles_of_last if last.refill else 0  # a branch not taken costs 1
            first_cycles = cycles_after(last, target.first)
    watches_sp = target.deepest_push > 0 or (source is not None and source.computes_sp)
    return _Passage(source, target, leaving, first_cycles + target.cycles_after_first, watches_sp)
