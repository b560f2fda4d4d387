"""The meter that runs calls in the cycle model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from opaquegen.hil.cores import DEFAULT_CORE, Core
from opaquegen.hil.kit.meter import MEMORY_LIMIT, WORK_AREA_SIZE, Basis, Reading
from opaquegen.hil.machine import Machine


class ModelMeter:
    basis: Basis = "modelled"

    def __init__(self, elf: Path, core: Core = DEFAULT_CORE) -> None:
        self._machine = Machine(elf, core=core)
        self.symbols: Mapping[str, int] = self._machine.image.symbols
        self.memory_address = self._machine.alloc(MEMORY_LIMIT + WORK_AREA_SIZE)

    def run(
        self, function: str, registers: Sequence[int], stacked: Sequence[int], memory: bytes
    ) -> Reading:
        self._machine.write(self.memory_address, memory)
        beyond_r3 = {f"r{number}": word for number, word in enumerate(registers) if number > 3}
        result = self._machine.call(
            function, *registers[:4], *stacked, registers=beyond_r3, timed=True
        )
        after, cost = self._machine.read(self.memory_address, len(memory)), result.cost
        return Reading(result.r0, after, cost.cycles, cost.stack, cost.profile)
