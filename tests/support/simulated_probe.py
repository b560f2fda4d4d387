"""A debug probe for unmodified pyOCD: an SWD port and a memory access port, register by register.

It stands where pyOCD's ST-LINK driver would, so it says nothing about the USB side.
"""

from contextlib import ExitStack

import pytest
from pyocd.core import exceptions
from pyocd.probe import aggregator
from pyocd.probe.debug_probe import DebugProbe

from opaquegen.hil.boards.catalog import find_board
from support.simulated_board import SimulatedBoard

DEVICE_IDS = {
    "stm32f4discovery": 0x413,
    "nucleo-f401re": 0x433,
    "nucleo-f411re": 0x431,
    "nucleo-f446re": 0x421,
    "nucleo-l432kc": 0x435,
    "nucleo-l476rg": 0x415,
}

DPIDR, CTRL_STAT, RDBUFF = 0x0, 0x4, 0xC
CSW, TAR, DRW = 0x00, 0x04, 0x0C
ACCESS_PORT_CONSTANTS = {0xF8: 0xE00F_F003, 0xFC: 0x2477_0011}  # the ROM table; an AHB-AP's IDR
POWER_UP_REQUESTS = 0x5000_0000
DEVICE_ENABLED, AUTO_INCREMENT = 1 << 6, 1 << 4
INCREMENT_WRAPS_AT = 0x1000


def now_or_later(value, now):
    return value if now else lambda: value


class SimulatedProbe(DebugProbe):
    attached = ()
    """What pyOCD finds when it looks for probes of this class."""

    vendor_name, product_name = "Simulated", "probe"
    supported_wire_protocols = (DebugProbe.Protocol.DEFAULT, DebugProbe.Protocol.SWD)
    wire_protocol = DebugProbe.Protocol.SWD
    capabilities = frozenset({DebugProbe.Capability.MANAGED_AP_SELECTION})
    unique_id, is_open = "", False

    def __init__(self, board, unique_id):
        super().__init__()
        self.board, self.unique_id = board, unique_id
        self.plugged_in, self.in_use = True, False
        self._control = self._csw = self._address = 0

    @classmethod
    def get_all_connected_probes(cls, unique_id=None, is_explicit=False):
        return list(cls.attached)

    def open(self):
        if self.in_use:
            raise exceptions.ProbeError("Resource busy")
        self.is_open = True

    def close(self):
        self.is_open = False

    def connect(self, protocol=None):
        pass

    def disconnect(self):
        pass

    def set_clock(self, frequency):
        pass

    def is_reset_asserted(self):
        return False

    def read_dp(self, addr, now=True):
        self._require_cable()
        acknowledged = self._control | (self._control & POWER_UP_REQUESTS) << 1
        return now_or_later({DPIDR: 0x2BA0_1477, CTRL_STAT: acknowledged}.get(addr, 0), now)

    def write_dp(self, addr, data):
        self._require_cable()
        if addr == CTRL_STAT:
            self._control = data & POWER_UP_REQUESTS

    def read_ap(self, addr, now=True):
        self._require_cable()
        if addr == DRW:
            address, size = self._next_transfer()
            return now_or_later(self.board.debug_read(address, size) << 8 * (address & 3), now)
        registers = ACCESS_PORT_CONSTANTS | {CSW: self._csw | DEVICE_ENABLED, TAR: self._address}
        return now_or_later(registers.get(addr, 0), now)

    def write_ap(self, addr, data):
        self._require_cable()
        if addr == CSW:
            self._csw = data
        elif addr == TAR:
            self._address = data
            self.board.catch_up()
        elif addr == DRW:
            address, size = self._next_transfer()
            self.board.debug_write(address, size, (data >> 8 * (address & 3)) % 256**size)

    def read_ap_multiple(self, addr, count=1, now=True):
        return now_or_later([self.read_ap(addr) for _ in range(count)], now)

    def write_ap_multiple(self, addr, values):
        for value in values:
            self.write_ap(addr, value)

    def _next_transfer(self):
        address, size = self._address, 1 << (self._csw & 3)
        if self._csw & AUTO_INCREMENT:
            self._address = address & -INCREMENT_WRAPS_AT | (address + size) % INCREMENT_WRAPS_AT
        return address, size

    def _require_cable(self):
        if not self.plugged_in:
            raise exceptions.ProbeError("No such device (it may have been disconnected)")


@pytest.fixture
def plug_in(monkeypatch):
    """`plug_in(name)` attaches a simulated board, and returns its probe. Real probes are hidden."""
    monkeypatch.setattr(aggregator, "PROBE_CLASSES", {"simulated": SimulatedProbe})
    monkeypatch.setattr(SimulatedProbe, "attached", [])
    with ExitStack() as boards:

        def attach(name, unique_id="0670FF48", count_cycles=False, device_id=None):
            board = SimulatedBoard(find_board(name), device_id or DEVICE_IDS[name], count_cycles)
            SimulatedProbe.attached.append(SimulatedProbe(boards.enter_context(board), unique_id))
            return SimulatedProbe.attached[-1]

        yield attach
