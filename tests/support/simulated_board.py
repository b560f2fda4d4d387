"""An emulated STM32, with what a real board adds: a debug unit, programmable flash, and a
serial line on a pseudo-terminal. Registers are as in Arm's ARMv7-M manual.
"""

import os
import select
import threading
import tty
from dataclasses import replace

import unicorn
from unicorn import arm_const as arm

from opaquegen.hil.chip import Chip
from opaquegen.hil.chip.bus import RegisterBlock
from support.simulated_flash import CONTROLLERS

FLASH_BASE, RAM_BASE = 0x0800_0000, 0x2000_0000
AIRCR, DHCSR, DCRSR, DCRDR, DEMCR = 0xE000ED0C, 0xE000EDF0, 0xE000EDF4, 0xE000EDF8, 0xE000EDFC
DBGMCU_IDCODE = 0xE004_2000
C_DEBUGEN, C_HALT, S_REGRDY, S_HALT, S_RESET_ST = 1, 1 << 1, 1 << 16, 1 << 17, 1 << 25
C_MASKINTS = 1 << 3
VC_CORERESET, SYSRESETREQ, REGWNR = 1, 1 << 2, 1 << 16
CORE_REGISTERS = [getattr(arm, f"UC_ARM_REG_R{number}") for number in range(15)]
CORE_REGISTERS += [arm.UC_ARM_REG_PC, arm.UC_ARM_REG_XPSR, arm.UC_ARM_REG_SP]
# Its vectors for the stack, reset and SysTick. Then its loop, yield; b .-2, and its handler, bx lr.
OLD_PROGRAM = bytes.fromhex(f"00100020 41000008 {'00' * 52} 45000008 10bf fde7 7047")
BOOT_ROM = 0x1FFF_0000
BKPT = b"\x00\xbe"


def component(base, component_id, peripheral_id):
    """The registers, one byte in each, by which a debugger recognises a CoreSight component."""
    offsets = (0xFF0, 0xFF4, 0xFF8, 0xFFC, 0xFE0, 0xFE4, 0xFE8, 0xFEC, 0xFD0)
    values = component_id.to_bytes(4, "little") + peripheral_id.to_bytes(5, "little")
    return {base + offset: value for offset, value in zip(offsets, values, strict=True)}


DEBUG_CONSTANTS = {
    **component(0xE00F_F000, 0xB105_100D, 0x00_000A_0411),  # the ROM table, listing:
    **{0xE00F_F000: 0xFFF0_F003, 0xE00F_F004: 0xFFF0_2003, 0xE00F_F008: 0xFFF0_3003},
    **component(0xE000_E000, 0xB105_E00D, 0x04_000B_B00C),  # system control
    **component(0xE000_1000, 0xB105_E00D, 0x04_003B_B002),  # DWT
    **component(0xE000_2000, 0xB105_E00D, 0x04_002B_B003),  # breakpoints
    0xE000_2000: 0x260,  # FP_CTRL
    0xE000_ED00: 0x410F_C241,  # CPUID
    0xE000_EF40: 0x1011_0021,  # MVFR0
    0xE000_EF44: 0x1100_0011,  # MVFR1
}


class SimulatedBoard:
    """Starts halted in another program, which has SysTick running. Use it as a context manager.

    The emulated chip has no interrupts, so `_survives_a_tick` stands in for them.
    """

    def __init__(self, board, device_id, count_cycles=False):
        self.chip = Chip(replace(board, device_id=device_id), count_cycles=count_cycles)
        self.flash = CONTROLLERS[board.family.name](self.chip)
        identity = RegisterBlock()  # the STM32L4's flash algorithm reads it
        identity.AFTER_RESET = {0: 0x1000_6000 | device_id}
        self.chip.attach(DBGMCU_IDCODE, 4, identity)
        self.chip.program(OLD_PROGRAM)
        self.chip.reset()
        self.halted, self._was_reset = True, False
        self.ticking, self.locked_up, self.boot_pin_high = True, False, False
        self._debug = DEBUG_CONSTANTS | {DBGMCU_IDCODE: 0x1000_6000 | device_id}
        self._lock = threading.RLock()
        self._closing = threading.Event()
        self._far_end, self._near_end = os.openpty()
        tty.setraw(self._near_end)
        self.port = os.ttyname(self._near_end)
        self._line = threading.Thread(target=self._serve_line)

    def __enter__(self):
        self._line.start()
        return self

    def __exit__(self, *_):
        self.unplug_port()
        os.close(self._near_end)

    def unplug_port(self):
        self._closing.set()
        self._line.join()

    def press_reset(self):
        with self._lock:
            self.chip.reset()
            self._was_reset, self.ticking, self.locked_up = True, False, False
            if self.boot_pin_high:
                self.chip.cpu.reg_write(arm.UC_ARM_REG_PC, BOOT_ROM)
            self.halted = bool(self._debug.get(DEMCR, 0) & VC_CORERESET)

    def catch_up(self):
        """Let a running core get as far as it can without more input."""
        with self._lock:
            if self.halted or self.locked_up:
                return
            if (pc := self.chip.cpu.reg_read(arm.UC_ARM_REG_PC)) >= RAM_BASE:
                self._run_flash_algorithm()
            elif pc != BOOT_ROM:
                self.ticking |= self._has_old_program()
                self.chip.run()

    def debug_read(self, address, size):
        with self._lock:
            if address == DHCSR:
                return self._status()
            if address >= 0xE000_0000:
                return self._debug.get(address, 0)
            return int.from_bytes(self.chip.read(address, size), "little")

    def debug_write(self, address, size, value):
        with self._lock:
            if address == DHCSR:
                self.halted = value & (C_DEBUGEN | C_HALT) == C_DEBUGEN | C_HALT
            elif address == DCRSR:
                self._transfer_register(value & 0x7F, writing=value & REGWNR)
            elif address == AIRCR and value & SYSRESETREQ:
                self.press_reset()
            if address in (DHCSR, DCRDR, DEMCR):
                self._debug[address] = value
            if address == DEMCR or RAM_BASE <= address < 0xE000_0000:
                self.chip.write(address, value.to_bytes(size, "little"))

    def _status(self):
        self.catch_up()
        status = self._debug.get(DHCSR, 0) & C_DEBUGEN | S_REGRDY | S_RESET_ST * self._was_reset
        self._was_reset = False
        return status | (C_HALT | S_HALT) * self.halted

    def _transfer_register(self, selector, writing):
        if selector >= len(CORE_REGISTERS):
            self._debug[DCRDR] = 0
        elif writing:
            self.chip.cpu.reg_write(CORE_REGISTERS[selector], self._debug[DCRDR])
        else:
            self._debug[DCRDR] = self.chip.cpu.reg_read(CORE_REGISTERS[selector])

    def _run_flash_algorithm(self):
        """Run the flashing code that pyOCD has put in RAM, until it returns to its breakpoint."""
        cpu, size = self.chip.cpu, self.chip.board.flash_kib * 1024
        cpu.mem_protect(FLASH_BASE, size, unicorn.UC_PROT_ALL)
        watch = cpu.hook_add(
            unicorn.UC_HOOK_MEM_WRITE, self.flash.check_store, None, FLASH_BASE, FLASH_BASE + size
        )
        # A chip that boots from flash also has it at address 0, where pyOCD's checksums read it.
        cpu.mem_map(0, size, unicorn.UC_PROT_READ)
        cpu.mem_write(0, self.chip.read(FLASH_BASE, size))
        cpu.ctl_flush_tb()
        breakpoint_address = cpu.reg_read(arm.UC_ARM_REG_LR) & ~1
        assert cpu.mem_read(breakpoint_address, 2) == BKPT
        cpu.emu_start(cpu.reg_read(arm.UC_ARM_REG_PC) | 1, breakpoint_address)
        cpu.hook_del(watch)
        cpu.mem_unmap(0, size)
        cpu.mem_protect(FLASH_BASE, size, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        self.halted = self._survives_a_tick()
        self.locked_up = not self.halted

    def _has_old_program(self):
        return self.chip.read(FLASH_BASE, len(OLD_PROGRAM)) == OLD_PROGRAM

    def _survives_a_tick(self):
        """An interrupt is harmless until its vector is erased. Then the core locks up."""
        masked = self.chip.cpu.reg_read(arm.UC_ARM_REG_PRIMASK) or (
            self._debug.get(DHCSR, 0) & C_MASKINTS
        )
        return not self.ticking or masked or self._has_old_program()

    def _serve_line(self):
        with os.fdopen(self._far_end, "r+b", buffering=0) as line:
            while not self._closing.is_set():
                if select.select([line], [], [], 0.05)[0]:
                    with self._lock:
                        self.catch_up()
                        self.chip.usart.receive(line.read(4096))
                        self.catch_up()
                        sent = self.chip.usart.take_sent()
                    line.write(sent)
