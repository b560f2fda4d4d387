"""The flash controllers that pyOCD's flash algorithms drive, as in ST's RM0090 and RM0351."""

from itertools import accumulate
from typing import ClassVar

from opaquegen.hil.chip.bus import RegisterBlock

KIB = 1024


class FlashController(RegisterBlock):
    """Flash changes only when unlocked, and a word only when erased and in programming mode."""

    ACR = 0x00
    PG, ERASE, STRT, LOCK, PGSERR, WRPERR = 1, 1 << 1, 1 << 16, 1 << 31, 1 << 7, 1 << 4
    KEYS = (0x4567_0123, 0xCDEF_89AB)

    def __init__(self, chip):
        super().__init__()
        self.chip, self.write_protected = chip, False
        self.erased_sectors = []  # each as a range of offsets into flash
        chip.attach(self.BASE, 0x400, self)

    def write(self, offset, value):
        if offset == self.KEYR and (self.read(self.KEYR), value) == self.KEYS:
            self.values[self.CR] = 0
        elif offset == self.SR:
            value = self.read(self.SR) & ~value
        elif offset == self.CR and self.read(self.CR) & self.LOCK:
            return
        elif offset == self.CR and value & self.ERASE and value & self.STRT:
            self._erase(self.sector(value))
            value &= ~self.STRT
        super().write(offset, value)

    def check_store(self, cpu, _access, address, size, _value, _user):
        if not self.read(self.CR) & self.PG or cpu.mem_read(address, size) != b"\xff" * size:
            self.values[self.SR] = self.PGSERR

    def _erase(self, sector):
        if self.write_protected:
            self.values[self.SR] = self.WRPERR
        else:
            self.chip.cpu.mem_write(self.chip.board.flash[sector.start], b"\xff" * len(sector))
            self.erased_sectors.append(sector)


class Stm32f4Controller(FlashController):
    BASE, KEYR, SR, CR, OPTCR = 0x4002_3C00, 0x04, 0x0C, 0x10, 0x14
    AFTER_RESET: ClassVar = {CR: FlashController.LOCK, OPTCR: 0x0FFF_AAED}
    SECTORS = tuple(accumulate([16 * KIB] * 4 + [64 * KIB] + [128 * KIB] * 7, initial=0))

    def sector(self, control):
        number = control >> 3 & 31
        return range(*self.SECTORS[number : number + 2])

    def write(self, offset, value):
        if offset == self.ACR:  # the emulated chip checks the wait states
            self.chip.peripherals.rcc.flash.write(offset, value)
        super().write(offset, value)


class Stm32l4Controller(FlashController):
    BASE, KEYR, SR, CR, OPTR = 0x4002_2000, 0x08, 0x10, 0x14, 0x20
    AFTER_RESET: ClassVar = {CR: FlashController.LOCK, OPTR: 0xFFEF_F8AA}
    PAGE = 2 * KIB

    def sector(self, control):
        page = control >> 3 & 511  # the ninth bit chooses the second bank, of 256 pages
        return range(page * self.PAGE, (page + 1) * self.PAGE)


CONTROLLERS = {"STM32F4": Stm32f4Controller, "STM32L4": Stm32l4Controller}
