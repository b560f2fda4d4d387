"""Counts the modelled cycles and the stack depth of code as it runs in Unicorn."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from unicorn import UC_HOOK_BLOCK
from unicorn.arm_const import UC_ARM_REG_SP

from opaquegen.hil.cores import Core
from opaquegen.hil.cores.core import CyclePrices
from opaquegen.hil.cores.thumb.decoder import Undecodable
from opaquegen.hil.cores.thumb.instruction import DecodedInstruction

_TOP_OF_MEMORY = 1 << 32
_BRANCH_NOT_TAKEN = 1  # cycles


class _PricedBlock:
    """Instructions that Unicorn runs without a break. Only the last of them can branch."""

    def __init__(self, instructions: list[DecodedInstruction], prices: CyclePrices) -> None:
        self.first, self.last = instructions[0], instructions[-1]
        # The first instruction is priced in `_connect`, as its cost depends on what ran before it.
        costs = [prices.cycles(current, previous) for previous, current in pairwise(instructions)]
        self.cycles_after_first = sum(costs)
        self.cycles_of_last = costs[-1] if costs else prices.cycles(self.last, None)
        growth = [instruction.stack_growth for instruction in instructions]
        self.deepest_push = max(accumulate((step or 0 for step in growth), initial=0))
        self.computes_sp = None in growth
        self.exits: dict[tuple[int, int], _Transition] = {}  # by the next block's address and size


@dataclass(slots=True)
class _Transition:
    """Going from one block to another. It is priced the first time, and after that only counted."""

    source: _PricedBlock | None  # None for the first block of a run
    target: _PricedBlock
    source_cycles: int  # what depends on how the source is left, such as a branch's penalty
    target_cycles: int
    watches_sp: bool  # whether SP may be at a new low, and so has to be read
    count: int = 0


@dataclass(frozen=True)
class Flow:
    """The way that a run took through its blocks, each of which is named by its address."""

    last_instructions: dict[int, DecodedInstruction]
    cycles: Counter[int]
    transitions: Counter[tuple[int, int]]  # how often one block was followed by another


class CycleCounter:
    """Once attached to a Unicorn CPU, keeps `cycles` and `lowest_sp` up to date.

    All the cycles of a block are added when the block starts. Each block is decoded only once, so
    make a new counter if the code in memory changes.
    """

    def __init__(self, cpu: Any, core: Core) -> None:
        self._cpu, self._core = cpu, core
        self._hook: int | None = None
        self._blocks: dict[tuple[int, int], _PricedBlock] = {}
        self._transitions: list[_Transition] = []
        self._entries: dict[tuple[int, int], _Transition] = {}
        self._current: _PricedBlock | None = None
        self.cycles = 0
        self.lowest_sp = _TOP_OF_MEMORY

    def attach(self) -> None:
        """Start counting. Call it while the CPU is stopped."""
        if self._hook is None:
            self._hook = self._cpu.hook_add(UC_HOOK_BLOCK, self._enter)
            self._cpu.ctl_flush_tb()  # code that Unicorn has already translated would miss the hook

    def detach(self) -> None:
        if self._hook is not None:
            self._cpu.hook_del(self._hook)
            self._cpu.ctl_flush_tb()
            self._hook = None

    def reset(self) -> None:
        self._current, self.cycles, self.lowest_sp = None, 0, _TOP_OF_MEMORY
        for transition in self._transitions:
            transition.count = 0

    def cycles_by_block(self) -> Counter[int]:
        """The cycles spent in each block, by its address. A final branch counts as taken."""
        spent: Counter[int] = Counter()
        for transition in self._transitions:
            source, target, count = transition.source, transition.target, transition.count
            spent[target.first.address] += count * transition.target_cycles
            if source:
                spent[source.first.address] += count * transition.source_cycles
        if (final := self._current) and final.last.is_branch:
            spent[final.first.address] += self._core.prices.branch_penalty(final.last, None)
        return spent

    def runs_by_block(self) -> Counter[int]:
        """How often each block ran, by its address."""
        runs: Counter[int] = Counter()
        for transition in self._transitions:
            runs[transition.target.first.address] += transition.count
        return runs

    def flow(self) -> Flow:
        flow = Flow({}, self.cycles_by_block(), Counter())
        for transition in self._transitions:
            source, target, count = transition.source, transition.target, transition.count
            if count:
                flow.last_instructions[target.first.address] = target.last
            if count and source:
                flow.transitions[source.first.address, target.first.address] += count
        return flow

    def _enter(self, _cpu: object, address: int, size: int, _user: object) -> None:
        known = self._current.exits if self._current else self._entries
        transition = known.get((address, size))
        if transition is None:
            transition = _connect(self._current, self._block(address, size), self._core.prices)
            known[address, size] = transition
            self._transitions.append(transition)
        transition.count += 1
        self.cycles += transition.source_cycles + transition.target_cycles
        self._current = transition.target
        if transition.watches_sp:
            lowest = self._cpu.reg_read(UC_ARM_REG_SP) - transition.target.deepest_push
            self.lowest_sp = min(self.lowest_sp, lowest)

    def _block(self, address: int, size: int) -> _PricedBlock:
        if (address, size) not in self._blocks:
            instructions = self._decode(address, size)
            self._blocks[address, size] = _PricedBlock(instructions, self._core.prices)
        return self._blocks[address, size]

    def _decode(self, start: int, size: int) -> list[DecodedInstruction]:
        code = bytes(self._cpu.mem_read(start, size))

        def read(address: int, count: int) -> bytes:
            return code[address - start : address - start + count]

        instructions = []
        # Decoding stops at the block's end or at an invalid instruction. The CPU is about to fault
        # on an invalid one, and that fault is the error to report.
        with suppress(Undecodable):
            for instruction in self._core.decode(read, start):
                instructions.append(instruction)
        return instructions or [DecodedInstruction(start, size, "udf")]


def _connect(source: _PricedBlock | None, target: _PricedBlock, prices: CyclePrices) -> _Transition:
    source_cycles, previous = 0, None
    if source:
        last = source.last
        if not last.is_branch:
            previous = last
        elif last.is_conditional and last.end == target.first.address:
            # The branch was not taken, but the source has been charged as if it had run.
            source_cycles, previous = _BRANCH_NOT_TAKEN - source.cycles_of_last, last
        else:
            source_cycles = prices.branch_penalty(last, target.first)
    target_cycles = prices.cycles(target.first, previous) + target.cycles_after_first
    watches_sp = target.deepest_push > 0 or (source is not None and source.computes_sp)
    return _Transition(source, target, source_cycles, target_cycles, watches_sp)
