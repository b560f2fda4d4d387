"""The STM32F4's flash controller, for firmware that keeps data in sectors 1 and 2."""

import unicorn

from opaquegen.hil.chip.bus import RegisterBlock

SECTOR_SIZE = 16 * 1024
STORE = range(0x0800_0000 + SECTOR_SIZE, 0x0800_0000 + 3 * SECTOR_SIZE)


class Flash(RegisterBlock):
    """Asserts the rules of ST's manual RM0090. An operation ends after a few polls of SR.

    Set `fault` to "protected" and operations report an error, or to "worn" and they silently do
    nothing.
    """

    BASE = 0x4002_3C00
    KEYR, SR, CR = 0x04, 0x0C, 0x10
    KEYS = (0x4567_0123, 0xCDEF_89AB)
    WRPERR, BSY = 1 << 4, 1 << 16
    PG, SER, SNB, PSIZE_32, STRT, LOCK = 1 << 0, 1 << 1, 15 << 3, 2 << 8, 1 << 16, 1 << 31
    AFTER_RESET = {CR: LOCK, SR: 0}  # noqa: RUF012
    fault = None

    def __init__(self, chip):
        super().__init__()
        self._cpu, self._keys, self._pending, self._polls = chip.cpu, (), None, 0
        chip.attach(self.BASE, 0x14, self)
        chip.cpu.mem_protect(STORE.start, len(STORE), unicorn.UC_PROT_ALL)
        chip.cpu.hook_add(unicorn.UC_HOOK_MEM_WRITE, self._program, None, STORE.start, STORE[-1])

    @property
    def locked(self):
        return bool(self.values[self.CR] & self.LOCK)

    @property
    def content(self):
        return bytes(self._cpu.mem_read(STORE.start, len(STORE)))

    @content.setter
    def content(self, data):
        self._cpu.mem_write(STORE.start, data)

    def read(self, offset):
        if offset == self.SR and self._pending:
            self._polls += 1
            if self._polls < 3:
                return self.BSY
            self._cpu.mem_write(*self._pending)
            self._pending = None
        return super().read(offset)

    def write(self, offset, value):
        assert not self._pending, "the driver did not wait for the flash"
        if offset == self.KEYR:
            self._keys += (value,)
            assert self.locked and self._keys == self.KEYS[: len(self._keys)]
            if self._keys == self.KEYS:
                self._keys, self.values[self.CR] = (), 0
        elif offset == self.SR:
            self.values[self.SR] &= ~value
        elif offset == self.CR:
            assert not self.locked
            self.values[self.CR] = value & ~self.STRT
            if value & self.STRT:
                assert value & ~self.SNB == self.SER | self.PSIZE_32 | self.STRT
                address = 0x0800_0000 + ((value & self.SNB) >> 3) * SECTOR_SIZE
                assert address in STORE
                self._begin(address, b"\xff" * SECTOR_SIZE)
        else:
            super().write(offset, value)

    def _program(self, cpu, _access, address, size, value, _data):
        assert self.values[self.CR] == self.PG | self.PSIZE_32 and not self._pending
        assert address % 4 == 0 and cpu.mem_read(address, size) == b"\xff" * 4
        self._begin(address, (value & 0xFFFF_FFFF).to_bytes(4, "little"))

    def _begin(self, address, data):
        if self.fault:
            data = bytes(self._cpu.mem_read(address, len(data)))
        if self.fault == "protected":
            self.values[self.SR] |= self.WRPERR
        self._pending, self._polls = (address, data), 0
