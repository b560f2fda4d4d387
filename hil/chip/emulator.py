"""Runs firmware in Unicorn as a chip would: from reset, with peripherals, and taking faults."""

import random
import struct
from typing import Protocol

import unicorn
from unicorn import arm_const as arm

from opaquegen.hil.chip.alignment import AlignmentGuard
from opaquegen.hil.chip.bus import Bus, BusError, Peripheral
from opaquegen.hil.chip.guard import (
    ForbiddenInstruction,
    InstructionGuard,
    possible_missing_instructions,
)
from opaquegen.hil.chip.serial_port import Peripherals
from opaquegen.hil.chip.system import Dwt, SystemControl
from opaquegen.hil.cores import Core
from opaquegen.hil.cores.alignment import is_unaligned_access
from opaquegen.hil.cores.thumb.decoder import possible_fpu_instructions
from opaquegen.hil.cycles import CycleCounter
from opaquegen.hil.faults import FaultCause
from opaquegen.hil.link import DeviceHung
from opaquegen.hil.watchdog import run_watched

# Every Cortex-M has the vendor's peripherals in the first area, and the core's own in the second.
_REGISTER_AREAS = (range(0x4000_0000, 0x6000_0000), range(0xE000_0000, 0xE010_0000))
_CORE_REGISTERS = [getattr(arm, f"UC_ARM_REG_R{number}") for number in range(13)]
# What the core pushes when it takes an exception, from the lowest address up.
_STACKED = [*_CORE_REGISTERS[:4], arm.UC_ARM_REG_R12, arm.UC_ARM_REG_LR, arm.UC_ARM_REG_PC]
_STACKED += [arm.UC_ARM_REG_XPSR]
_THUMB_STATE, _EXCEPTION_RETURN = 1 << 24, 0xFFFF_FFF9
_STACK_VECTOR, _RESET_VECTOR, _HARD_FAULT_VECTOR = 0, 1, 3
_YIELD = bytes.fromhex("10bf")
_NOWHERE = 0xFFFF_FFFF
_RESETS_IN_A_ROW = 4


class Hardware(Protocol):
    """What differs from one chip to another. A `Board` provides it."""

    @property
    def core(self) -> Core: ...

    @property
    def flash(self) -> range: ...

    @property
    def ram(self) -> range: ...

    def attach_peripherals(self, bus: Bus) -> Peripherals: ...


class Chip:
    """The chip of one board. Program it, reset it, then run it whenever input has arrived.

    With `count_cycles`, its cycle counter follows the cycle model. Otherwise it does not advance.
    """

    patience = 20.0
    """Firmware counts as hung once it has used this many host CPU seconds without idling."""

    def __init__(self, board: Hardware, count_cycles: bool = False) -> None:
        self.board = board
        self.cpu = board.core.new_cpu()
        self._noise = random.Random(0)
        self._fpu = InstructionGuard(self.cpu, FaultCause.NOCP)
        self._missing = InstructionGuard(self.cpu, FaultCause.UNDEFINSTR)
        self._alignment = AlignmentGuard(self.cpu)
        self._counter = CycleCounter(self.cpu, board.core)
        self._bus = Bus(lambda: self._counter.cycles)
        self._reset_requested = self._in_fault_handler = False
        self._bad_address = 0
        self._failed_load: BusError | None = None
        self._map_memories()
        self.peripherals = board.attach_peripherals(self._bus)
        self.usart = self.peripherals.usart
        self._attach_core_peripherals()
        if count_cycles:
            self._counter.attach()

    def attach(self, base: int, size: int, peripheral: Peripheral) -> None:
        """Add a peripheral. An access to a register that no peripheral has is a bus fault."""
        self._bus.attach(base, size, peripheral)

    def program(self, image: bytes) -> None:
        self.cpu.mem_write(self.board.flash.start, image)

    def read(self, address: int, size: int) -> bytes:
        """Read memory as a debugger does. Of a peripheral, read one register at a time."""
        if any(address in area for area in _REGISTER_AREAS):
            return self._bus.read(address, size).to_bytes(size, "little")
        return bytes(self.cpu.mem_read(address, size))

    def write(self, address: int, data: bytes) -> None:
        if any(address in area for area in _REGISTER_AREAS):
            self._bus.write(address, int.from_bytes(data, "little"))
        else:
            self.cpu.mem_write(address, data)

    def reset(self) -> None:
        """Reset the core and the peripherals. RAM keeps its content, as on silicon."""
        self._reset_requested = self._in_fault_handler = False
        self._bus.reset()
        start, code = self.board.flash.start, self._flash().rstrip(b"\xff")
        self._fpu.forbid(start, possible_fpu_instructions(code))
        self._missing.forbid(start, possible_missing_instructions(self.board.core, code))
        if self.board.core.architecture.unaligned_access:
            self._alignment.watch(start, code)
        self.cpu.ctl_flush_tb()
        for register in _CORE_REGISTERS:
            self.cpu.reg_write(register, self._noise.getrandbits(32))
        self.cpu.reg_write(arm.UC_ARM_REG_SP, self._vector(_STACK_VECTOR))
        self._jump(self._vector(_RESET_VECTOR), link=_NOWHERE)

    def run(self) -> None:
        """Run until the firmware executes YIELD, which it does when it waits for its link."""
        self._alignment.count_request()
        for _ in range(_RESETS_IN_A_ROW):
            if self._reset_requested:
                self.reset()
            while not self._run_to_yield() and not self._reset_requested:
                pass
            if not self._reset_requested:
                return
        raise DeviceHung("the emulated chip resets again and again")

    def _map_memories(self) -> None:
        flash, ram = self.board.flash, self.board.ram
        self.cpu.mem_map(flash.start, len(flash), unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        self.cpu.mem_write(flash.start, b"\xff" * len(flash))
        self.cpu.mem_map(ram.start, len(ram))
        self.cpu.mem_write(ram.start, self._noise.randbytes(len(ram)))
        for area in _REGISTER_AREAS:
            self.cpu.mmio_map(
                area.start, len(area), self._load, area.start, self._store, area.start
            )
        self.cpu.hook_add(unicorn.UC_HOOK_MEM_INVALID, self._note_bad_address)

    def _attach_core_peripherals(self) -> None:
        core = self.board.core
        self.system = SystemControl(core.cpuid, self._request_reset, self._fpu.allow)
        self.attach(SystemControl.BASE, SystemControl.SIZE, self.system)
        if core.has_dwt:
            self.attach(Dwt.BASE, Dwt.SIZE, Dwt(self.system, self._bus.cycles))

    def _load(self, _cpu: object, offset: int, size: int, base: int) -> int:
        try:
            return self._bus.read(base + offset, size)
        except BusError as error:
            # An exception cannot leave a callback that returns a value, so _emulate raises it.
            self._failed_load = error
            self.cpu.emu_stop()
            return 0

    def _store(self, _cpu: object, offset: int, _size: int, value: int, base: int) -> None:
        self._bus.write(base + offset, value)

    def _note_bad_address(self, _cpu: object, _access: int, address: int, *_: object) -> bool:
        self._bad_address = address
        return False

    def _request_reset(self) -> None:
        self._reset_requested = True
        self.cpu.emu_stop()

    def _run_to_yield(self) -> bool:
        """Run until the core stops. True if it stopped at YIELD; False for a fault or a reset."""
        try:
            expired = self._emulate()
        except ForbiddenInstruction as error:
            self._take_fault(error.cause)
        except BusError as error:
            self._bad_address = error.address
            self._take_fault(FaultCause.PRECISERR | FaultCause.BFARVALID)
        except unicorn.UcError as error:
            # Unicorn reports YIELD as an invalid instruction, having stepped past it.
            if error.errno == unicorn.UC_ERR_INSN_INVALID and self._follows_yield():
                return True
            unaligned = is_unaligned_access(error, self.cpu, self.board.core)
            self._take_fault(FaultCause.UNALIGNED if unaligned else _fault_cause(error.errno))
        else:
            if expired or not self._reset_requested:
                raise DeviceHung(f"the emulated chip is stuck near {self._pc:#010x}")
        return False

    def _emulate(self) -> bool:
        """Run until something stops the core. True if that was because `patience` ran out."""
        try:
            expired = run_watched(self.cpu, self._pc | 1, _NOWHERE, self.patience)
        finally:
            self._alignment.raise_any_fault()
        if error := self._failed_load:
            self._failed_load = None
            raise error
        return expired

    def _follows_yield(self) -> bool:
        previous = self._pc - len(_YIELD)
        return previous in self.board.flash and self.read(previous, len(_YIELD)) == _YIELD

    def _take_fault(self, cause: FaultCause) -> None:
        """Enter the hard fault handler as a core does. Unicorn only stops at a fault."""
        if self._in_fault_handler:
            raise DeviceHung(
                f"the emulated chip locked up at {self._pc:#010x}, "
                f"in its fault handler: {cause.describe(self._bad_address)}"
            )
        self._in_fault_handler = True
        frame = struct.pack("<8I", *map(self.cpu.reg_read, _STACKED))
        sp = (self.cpu.reg_read(arm.UC_ARM_REG_SP) - len(frame)) & 0xFFFF_FFF8
        if self.board.ram.start <= sp <= self.board.ram.stop - len(frame):
            self.cpu.mem_write(sp, frame)
        else:
            cause |= FaultCause.STKERR
        self.system.write(SystemControl.CFSR, cause)
        self.system.write(SystemControl.BFAR, self._bad_address)
        self.cpu.reg_write(arm.UC_ARM_REG_SP, sp)
        self._jump(self._vector(_HARD_FAULT_VECTOR), link=_EXCEPTION_RETURN)

    def _jump(self, address: int, link: int) -> None:
        self.cpu.reg_write(arm.UC_ARM_REG_XPSR, _THUMB_STATE)  # also leaves any IT block
        self.cpu.reg_write(arm.UC_ARM_REG_LR, link)
        self.cpu.reg_write(arm.UC_ARM_REG_PC, address)

    @property
    def _pc(self) -> int:
        return int(self.cpu.reg_read(arm.UC_ARM_REG_PC))

    def _flash(self) -> bytes:
        return self.read(self.board.flash.start, len(self.board.flash))

    def _vector(self, number: int) -> int:
        return int.from_bytes(self.read(self.board.flash.start + 4 * number, 4), "little")


def _fault_cause(errno: int) -> FaultCause:
    if errno in (unicorn.UC_ERR_FETCH_UNMAPPED, unicorn.UC_ERR_FETCH_PROT):
        return FaultCause.IBUSERR
    if errno in (unicorn.UC_ERR_INSN_INVALID, unicorn.UC_ERR_EXCEPTION):
        return FaultCause.UNDEFINSTR
    return FaultCause.PRECISERR | FaultCause.BFARVALID
