"""A link through the debug probe, by SEGGER's Real-Time Transfer (RTT).

The firmware keeps a ring buffer for each direction in RAM, and a control block that says where
they are. The probe reads and writes them while the core runs.
"""

import time
from contextlib import AbstractContextManager
from typing import Any

from pyocd.core.exceptions import RTTError
from pyocd.debug.rtt import RTTControlBlock

from opaquegen.hil.boards.probe import reporting_failure
from opaquegen.hil.link import LinkError

_START_SECONDS = 5.0
_FULL_SECONDS = 5.0
_POLL_SECONDS = 0.002


def erase_control_block(target: Any, address: int) -> None:
    """Erase the ID of the control block at `address`.

    RAM survives a reset, so an earlier run's block could otherwise be mistaken for the new one.
    """
    with _reporting_loss():
        target.write32(address, 0)


class RttLink:
    """Uses channel 0 of the control block found at `address`, or up to `size` bytes after it."""

    def __init__(self, target: Any, address: int, size: int = 0) -> None:
        deadline = time.monotonic() + _START_SECONDS
        with _reporting_loss():
            while not (block := _control_block(target, address, size)):
                if time.monotonic() > deadline:
                    raise LinkError(
                        "the firmware on the board has no RTT channel, or did not start.\n"
                        "  Run without --no-flash, or give --port if it was built for a serial "
                        "port."
                    )
                time.sleep(_POLL_SECONDS)
        self._up, self._down = block.up_channels[0], block.down_channels[0]

    def write(self, data: bytes) -> None:
        """Bytes that the firmware does not take in time are lost, as on a serial line."""
        deadline = time.monotonic() + _FULL_SECONDS
        with _reporting_loss():
            while data and time.monotonic() < deadline:
                if accepted := self._down.write(data):
                    data, deadline = data[accepted:], time.monotonic() + _FULL_SECONDS
                else:
                    time.sleep(_POLL_SECONDS)

    def read(self, timeout: float) -> bytes:
        deadline = time.monotonic() + timeout
        with _reporting_loss():
            while not (data := self._up.read()) and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
        return bytes(data)


def _control_block(target: Any, address: int, size: int) -> Any:
    block = RTTControlBlock.from_target(target, address, size)
    try:
        block.start()
    except RTTError:
        return None
    return block if block.up_channels and block.down_channels else None


def _reporting_loss() -> AbstractContextManager[None]:
    return reporting_failure(
        "reach the board over RTT", "The probe may have been unplugged. Check it and run again."
    )
