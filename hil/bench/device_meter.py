"""The meter that times calls on a board, with the chip's cycle counter.

Its firmware is the test firmware with a single operation, which can call any routine.
"""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opaquegen.hil.bench.library import BENCH_SOURCES, Library
from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Fixed, Number, String
from opaquegen.hil.cores import Core
from opaquegen.hil.cores.thumb.instruction import DecodedInstruction
from opaquegen.hil.device import Connection
from opaquegen.hil.families.family import Board, LinkKind
from opaquegen.hil.firmware.build import (
    ConfiguredHarness,
    Firmware,
    firmware_includes,
    link_firmware,
)
from opaquegen.hil.firmware.harness import SOURCES
from opaquegen.hil.image import Image
from opaquegen.hil.kit.catalog import Catalog
from opaquegen.hil.kit.meter import MEMORY_LIMIT, MEMORY_SIZE, Basis, Reading
from opaquegen.hil.kit.suite import Suite
from opaquegen.hil.suites import SUITES

_REGISTERS, _STACKED = 11, 8  # how many words trampoline.S passes in each way
_WORDS, _OUTCOME = struct.Struct(f"<{_REGISTERS + _STACKED}I"), struct.Struct("<II")
_READ_WORD, _CLOCK_IS_FULL = "timed_call_read_word", "clock_is_full"
_NOTHING = "timed_call_nothing"
_RETURN = DecodedInstruction(0, 2, "bx", ("lr",))  # all that it does

_TIMED_CALL = Operation(
    "timed_call",
    "timed_call.h",
    (
        Number("routine"),
        Fixed("words", _WORDS.size),
        String("before", limit=MEMORY_LIMIT),
        Number("size", limit=MEMORY_LIMIT),
        Output("after", "size"),
        Output("outcome", _OUTCOME.size),
    ),
    oracle=dict,
    returns_status=False,
    adapter=True,
)


@dataclass(frozen=True)
class _BenchHarness(ConfiguredHarness):
    """Requests contain code addresses, so its identity also covers the compiler and board."""

    @cached_property
    def suites(self) -> Catalog:
        timed_call = Suite("timed_call", by_name(_TIMED_CALL), needs=("common",))
        return Catalog([SUITES.named("common"), timed_call])  # the first reads string arguments

    def includes(self, folder: Path) -> list[Path]:
        return [*super().includes(folder), BENCH_SOURCES]


def build_bench_firmware(library: Library, board: Board, folder: Path, link: LinkKind) -> Firmware:
    toolchain = library.toolchain
    settings = f"{toolchain.description} {board.usart} {board.tx} {board.rx} {board.baud}"
    settings += f" {board.family.name} {board.ram_kib} {board.full_clock}"
    harness = _BenchHarness(library.tree, library.options, SOURCES, settings)
    sizes = [f"-DTIMED_CALL_MEMORY={MEMORY_SIZE}"]
    sizes += [f"-DTIMED_CALL_WORDS={_REGISTERS + _STACKED}"]
    sources = [BENCH_SOURCES / "timed_call.c", BENCH_SOURCES / "trampoline.S"]
    harness.write_portable_sources(folder)  # for their headers
    objects = toolchain.compile(sources, folder, firmware_includes(harness, board, folder), sizes)
    keep = [
        *library.entry_points,
        _NOTHING,
        _READ_WORD,
        *([_CLOCK_IS_FULL] if board.full_clock else []),
    ]
    return link_firmware(
        harness, [*objects, *library.objects], toolchain, board, folder, link, keep=keep
    )


class DeviceMeter:
    def __init__(
        self, connection: Connection, firmware: Firmware, basis: Basis, core: Core
    ) -> None:
        self.basis = basis
        self.symbols: Mapping[str, int] = Image(firmware.elf).symbols
        self.memory_address = self.symbols["timed_call_memory"]
        self._connection = connection
        prices = core.prices
        self._cycles_of_nothing = prices.cycles(_RETURN, None) + prices.branch_penalty(
            _RETURN, None
        )
        self._overhead = self._run_with_overhead(_NOTHING, [], [], b"")

    def run(
        self, function: str, registers: Sequence[int], stacked: Sequence[int], memory: bytes
    ) -> Reading:
        gross, cycles = self._run_with_overhead(function, registers, stacked, memory), None
        if gross.cycles and self._overhead.cycles:
            cycles = gross.cycles - self._overhead.cycles + self._cycles_of_nothing
        return Reading(gross.r0, gross.memory, cycles, gross.stack - self._overhead.stack)

    def read_word(self, address: int) -> int:
        return self.run(_READ_WORD, [address], [], b"").r0

    def clock_is_full(self) -> bool:
        """Only firmware for a board at full clock can answer."""
        return bool(self.run(_CLOCK_IS_FULL, [], [], b"").r0)

    def _run_with_overhead(
        self, function: str, registers: Sequence[int], stacked: Sequence[int], memory: bytes
    ) -> Reading:
        result = self._connection.call(
            _TIMED_CALL.name,
            routine=self.symbols[function],
            words=_WORDS.pack(*_padded(registers, _REGISTERS), *_padded(stacked, _STACKED)),
            before=memory,
            size=len(memory),
        )
        r0, cycles = _OUTCOME.unpack(result["outcome"])
        trusted = self._connection.counts_cycles
        return Reading(r0, result["after"], cycles if trusted else None, result.stack or 0)


def _padded(words: Sequence[int], count: int) -> list[int]:
    return [*words, *[0] * (count - len(words))]
