"""What runs one call and says what it cost, and the cycle model's way of doing so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from opaquegen.hil.bench.arguments import MEMORY_LIMIT, WORK_AREA_SIZE
from opaquegen.hil.machine import Machine

Basis = Literal["modelled", "measured"]


@dataclass(frozen=True)
class Reading:
    """A call, from the routine's first instruction through its return."""

    r0: int
    memory: bytes
    cycles: int | None
    stack: int
    profile: Mapping[str, int] = field(default_factory=dict)


class Meter(Protocol):
    basis: Basis
    symbols: Mapping[str, int]
    memory_address: int

    def run(
        self, function: str, registers: Sequence[int], stacked: Sequence[int], memory: bytes
    ) -> Reading:
        """Call with `registers` from r0 up, `stacked` above SP and `memory` at `memory_address`."""
        ...


class ModelMeter:
    basis: Basis = "modelled"

    def __init__(self, elf: Path) -> None:
        self._machine = Machine(elf)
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
