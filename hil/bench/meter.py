"""The meter that runs calls in the cycle model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opaquegen.hil.bench.loops import find_loops
from opaquegen.hil.cores import DEFAULT_CORE, Core
from opaquegen.hil.kit.meter import MEMORY_SIZE, Basis, Reading
from opaquegen.hil.machine import Machine

HOT_CYCLES, HOT_PERCENT = 10_000, 2
"""A loop is hot if it takes this many cycles of some call, and this share of it."""


@dataclass(frozen=True)
class HotLoop:
    function: str
    offset: int
    """From the start of the function, in bytes."""
    code_size: int
    """The bytes of code that it runs, with its inner loops and the functions that it calls."""
    call: str
    """The measured function in which it takes the largest share of the cycles."""
    percent: int
    """That share, roughly. Its inner loops, and those of its callees, count separately."""


class ModelMeter:
    basis: Basis = "modelled"

    def __init__(self, elf: Path, core: Core = DEFAULT_CORE) -> None:
        self._machine = Machine(elf, core=core)
        self.symbols: Mapping[str, int] = self._machine.image.symbols
        self.memory_address = self._machine.alloc(MEMORY_SIZE)
        self._hot_loops: dict[int, HotLoop] = {}

    @property
    def hot_loops(self) -> list[HotLoop]:
        """Those of all the calls so far, largest first."""
        return sorted(self._hot_loops.values(), key=lambda loop: (-loop.code_size, loop.function))

    def run(
        self, function: str, registers: Sequence[int], stacked: Sequence[int], memory: bytes
    ) -> Reading:
        self._machine.write(self.memory_address, memory)
        beyond_r3 = {f"r{number}": word for number, word in enumerate(registers) if number > 3}
        result = self._machine.call(
            function, *registers[:4], *stacked, registers=beyond_r3, timed=True
        )
        after, cost = self._machine.read(self.memory_address, len(memory)), result.cost
        self._note_hot_loops(function, cost.cycles)
        return Reading(result.r0, after, cost.cycles, cost.stack, cost.profile)

    def _note_hot_loops(self, call: str, cycles: int) -> None:
        for loop in find_loops(self._machine.flow()):
            percent = 100 * loop.cycles // cycles
            known = self._hot_loops.get(loop.address)
            if loop.cycles < HOT_CYCLES or percent < (known.percent + 1 if known else HOT_PERCENT):
                continue
            function, offset = self._machine.image.function_at(loop.address)
            self._hot_loops[loop.address] = HotLoop(function, offset, loop.code_size, call, percent)
