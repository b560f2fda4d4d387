"""Calls single functions of a Cortex-M ELF file in Unicorn, with no firmware around them."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import unicorn
from unicorn import arm_const

from opaquegen.errors import CheckFailed
from opaquegen.hil.cores import DEFAULT_CORE, Core
from opaquegen.hil.cores.alignment import is_unaligned_access
from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FPU_REGISTERS
from opaquegen.hil.cycles import CycleCounter, Flow
from opaquegen.hil.image import Image
from opaquegen.hil.watchdog import run_watched

STACK_START, STACK_SIZE = 0x2800_0000, 0x8000
BUFFERS_START, BUFFERS_SIZE = 0x2900_0000, 0x40_0000
RETURN_ADDRESS = 0x1000_0000

CALLEE_SAVED = (*CORE_REGISTERS[4:12], *FPU_REGISTERS[16:], "sp")

_REGISTER_IDS = {
    name: getattr(arm_const, f"UC_ARM_REG_{name.upper()}")
    for name in (*CORE_REGISTERS, *FPU_REGISTERS)
} | {"flags": arm_const.UC_ARM_REG_CPSR}
_FLAG_BITS = 0xF80F_0000  # N, Z, C, V, Q and the four GE bits
_PAGE = 0x1000
_CALLER_FRAME = 64
_TIME_LIMIT_SECONDS = 60


@dataclass(frozen=True)
class CallCost:
    """The modelled cost of a call, from its first instruction through its return."""

    cycles: int
    stack: int  # how far SP went below its value on entry, in bytes
    profile: Counter[str]  # each function's cycles, without those of its callees
    calls: Counter[str]  # how often each function was entered


@dataclass(frozen=True)
class CallResult:
    registers: dict[str, int]  # r0-r12, s0-s31, sp, lr and flags after the return
    clobbered: list[str]  # registers that changed though Arm's calling convention preserves them
    dead_stack: bytes  # everything below the caller's SP, lowest address first
    _cost: CallCost | None

    @property
    def r0(self) -> int:
        return self.registers["r0"]

    @property
    def status(self) -> int:
        """r0 as a signed integer."""
        return self.r0 - (1 << 32) if self.r0 >> 31 else self.r0

    @property
    def cost(self) -> CallCost:
        if self._cost is None:
            raise ValueError("only a call with timed=True has a cost")
        return self._cost


class Machine:
    """An emulated core with one ELF file in its memory.

    Before each call, the stack and all registers but the arguments are filled with random bits,
    so code that reads something it never wrote goes visibly wrong. `seed` fixes those bits.
    """

    def __init__(self, elf: Path, seed: int = 0, core: Core = DEFAULT_CORE) -> None:
        self.image = Image(elf)
        self._core = core
        self.cpu = core.new_cpu()
        self._map_memory()
        self._counter = CycleCounter(self.cpu, core)
        self._next_buffer = BUFFERS_START
        noise = random.Random(seed)
        self._stack_noise = noise.randbytes(STACK_SIZE)
        self._register_noise = {name: noise.getrandbits(32) for name in _REGISTER_IDS}
        self._mode = self.cpu.reg_read(_REGISTER_IDS["flags"]) & ~_FLAG_BITS

    def address(self, symbol: str) -> int:
        """A symbol's address. For a function it has the Thumb bit set, as a C pointer does."""
        if symbol not in self.image.symbols:
            raise CheckFailed(f"the linked image has no symbol {symbol}")
        return self.image.symbols[symbol]

    def alloc(self, content: bytes | int, misalign: int = 0) -> int:
        """Make a buffer that holds `content`, or that many zeros, and return its address.

        The address is `misalign` more than a multiple of 8.
        """
        data, address = bytes(content), self._next_buffer + misalign
        self.write(address, data)
        self._next_buffer = (address + len(data) + 8) & ~7
        return address

    def free_all(self) -> None:
        """Forget every buffer, so that the same allocations get the same addresses again."""
        self._next_buffer = BUFFERS_START

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.cpu.mem_read(address, size))

    def write(self, address: int, data: bytes) -> None:
        self.cpu.mem_write(address, data)

    def call(
        self,
        function: str,
        *arguments: int,
        registers: Mapping[str, int] | None = None,
        timed: bool = False,
    ) -> CallResult:
        """Call a function, passing 32-bit `arguments` as C would.

        `registers` sets registers by name, as in {"r8": 1}, for routines with their own convention.
        `timed` runs the cycle model, which is several times slower.
        """
        words = [argument & 0xFFFF_FFFF for argument in arguments]
        sp = self._prepare_stack(words[4:])
        before = self._register_noise | dict(zip(CORE_REGISTERS[:4], words, strict=False))
        before |= {"sp": sp, "lr": RETURN_ADDRESS | 1, **(registers or {})}
        before["flags"] = self._mode | before["flags"] & _FLAG_BITS
        self.cpu.reg_write_batch([(_REGISTER_IDS[name], value) for name, value in before.items()])
        if timed:
            self._counter.reset()
            self._counter.attach()
        else:
            self._counter.detach()
        self._run(function)
        values = self.cpu.reg_read_batch(list(_REGISTER_IDS.values()))
        after = dict(zip(_REGISTER_IDS, values, strict=True))
        after["flags"] &= _FLAG_BITS
        return CallResult(
            registers=after,
            clobbered=[name for name in CALLEE_SAVED if after[name] != before[name]],
            dead_stack=self.read(STACK_START, sp - STACK_START),
            _cost=self._cost(sp) if timed else None,
        )

    def _map_memory(self) -> None:
        code = unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC
        data = unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
        pages = {RETURN_ADDRESS: code}
        for segment in self.image.segments:
            first_page, end = segment.address & -_PAGE, segment.address + len(segment.data)
            for page in range(first_page, end, _PAGE):
                pages[page] = pages.get(page, 0) | (data if segment.writable else code)
        for page, rights in pages.items():
            self.cpu.mem_map(page, _PAGE, rights)
        self.cpu.mem_map(STACK_START, STACK_SIZE, data)
        self.cpu.mem_map(BUFFERS_START, BUFFERS_SIZE, data)
        for segment in self.image.segments:
            self.write(segment.address, segment.data)

    def _prepare_stack(self, stacked_words: list[int]) -> int:
        stacked = b"".join(word.to_bytes(4, "little") for word in stacked_words)
        sp = (STACK_START + STACK_SIZE - _CALLER_FRAME - len(stacked)) & ~7
        self.write(STACK_START, self._stack_noise)
        self.write(sp, stacked)
        return sp

    def _run(self, function: str) -> None:
        try:
            run_watched(self.cpu, self.address(function) | 1, RETURN_ADDRESS, _TIME_LIMIT_SECONDS)
        except unicorn.UcError as error:
            unaligned = is_unaligned_access(error, self.cpu, self._core)
            cause = "an unaligned access" if unaligned else error
            raise CheckFailed(f"{function} faulted {self._where()}: {cause}") from error
        if self.cpu.reg_read(arm_const.UC_ARM_REG_PC) != RETURN_ADDRESS:
            raise CheckFailed(f"{function} did not return; it was stopped {self._where()}")

    def flow(self) -> Flow:
        """The branches that the latest timed call took."""
        return self._counter.flow()

    def _where(self) -> str:
        name, offset = self.image.function_at(self.cpu.reg_read(arm_const.UC_ARM_REG_PC))
        return f"near {name}+{offset:#x}"

    def _cost(self, sp_on_entry: int) -> CallCost:
        profile: Counter[str] = Counter()
        calls: Counter[str] = Counter()
        runs = self._counter.runs_by_block()
        for address, cycles in self._counter.cycles_by_block().items():
            name, offset = self.image.function_at(address)
            profile[name] += cycles
            calls[name] += runs[address] if offset == 0 else 0
        stack = max(0, sp_on_entry - self._counter.lowest_sp)
        return CallCost(profile.total(), stack, +profile, +calls)
