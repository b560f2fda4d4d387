"""The part of an emulated USART that all families share: the bytes on its two wires."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Literal, Protocol

from opaquegen.hil.chip.bus import ClockedRegisters

Direction = Literal["transmitter", "receiver"]

_BAUD_TOLERANCE = 0.03


class SerialPort(ClockedRegisters, ABC):
    """A USART wired to a host that uses `baud`, 8 data bits, no parity and 1 stop bit.

    Bytes are lost unless the firmware has set it up to match. A family's subclass adds the
    registers, which take bytes from `unread` and give them to `transmit`.
    """

    def __init__(self, is_clocked: Callable[[], bool], clock_hz: int, baud: int) -> None:
        super().__init__(is_clocked)
        self.unread: deque[int] = deque()
        self._sent = bytearray()
        self._clock_hz, self._baud = clock_hz, baud

    @abstractmethod
    def setup_mistake(self, direction: Direction) -> str | None:
        """What in the chip's registers keeps bytes from passing this way, or None if they pass."""

    def baud_mistake(self, clocks_per_bit: int) -> str | None:
        """The part of `setup_mistake` that checks the baud rate."""
        if abs(clocks_per_bit * self._baud / self._clock_hz - 1) > _BAUD_TOLERANCE:
            return f"its divisor does not give {self._baud} baud"
        return None

    def transmit(self, byte: int) -> None:
        """The firmware sends a byte."""
        if not self.setup_mistake("transmitter"):
            self._sent.append(byte)

    def receive(self, data: bytes) -> None:
        """The host's bytes arrive at the RX pin."""
        if not self.setup_mistake("receiver"):
            self.unread.extend(data)

    def take_sent(self) -> bytes:
        """The bytes that have left the TX pin since the last call."""
        sent, self._sent = self._sent, bytearray()
        return bytes(sent)

    def reset(self) -> None:
        super().reset()
        self.unread.clear()


class Peripherals(Protocol):
    """A family's emulated peripherals. The shared code uses only the USART."""

    @property
    def usart(self) -> SerialPort: ...
