"""The part of an emulated USART that all families share: the bytes on its two wires."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Literal, Protocol

from opaquegen.hil.chip.bus import ClockedRegisters

Direction = Literal["transmitter", "receiver"]

_BAUD_TOLERANCE = 0.03
_BITS_PER_BYTE = 10  # with the start and stop bits


class SerialPort(ClockedRegisters, ABC):
    """A USART wired to a host that uses `baud`, 8 data bits, no parity and 1 stop bit.

    Bytes are lost unless the firmware has set it up to match. A family's subclass adds the
    registers, which call `wait_for_byte`, `take_received` and `transmit`.

    The host's bytes arrive one after another, and the USART holds only one. The next arrives when
    the firmware waits for it or a byte's time has passed on `seconds`, and one for each byte sent.
    """

    def __init__(
        self, is_clocked: Callable[[], bool], baud: int, seconds: Callable[[], float]
    ) -> None:
        super().__init__(is_clocked)
        self.received: int | None = None
        self.overrun = False
        self._on_the_wire: deque[int] = deque()
        self._one_has_arrived = False  # since the firmware last sent a byte
        self._sent = bytearray()
        self._baud, self._seconds, self._last_arrival = baud, seconds, 0.0

    @abstractmethod
    def setup_mistake(self, direction: Direction) -> str | None:
        """What in the chip's registers keeps bytes from passing this way, or None if they pass."""

    def baud_mistake(self, clocks_per_bit: int, clock_hz: int) -> str | None:
        """The part of `setup_mistake` that checks the baud rate."""
        if abs(clocks_per_bit * self._baud / clock_hz - 1) > _BAUD_TOLERANCE:
            return f"its divisor does not give {self._baud} baud"
        return None

    def accept(self, byte: int) -> None:
        """A byte has arrived. It is lost if the one before has not been read."""
        if self.received is None:
            self.received = byte
        else:
            self.overrun = True

    def wait_for_byte(self) -> None:
        """The firmware looks for a byte. If there is none, time skips ahead to the next."""
        self._catch_up()
        while self.received is None and self._on_the_wire:
            self._next_byte_arrives()

    def take_received(self) -> int:
        """The firmware reads the data register."""
        byte, self.received = self.received, None
        return byte or 0

    def transmit(self, byte: int) -> None:
        """The firmware sends a byte."""
        if not self.setup_mistake("transmitter"):
            self._sent.append(byte)
            if self._on_the_wire and not self._one_has_arrived:
                self._next_byte_arrives()
            self._one_has_arrived = False

    def receive(self, data: bytes) -> None:
        """The host starts to send these bytes."""
        if not self.setup_mistake("receiver"):
            self._last_arrival = self._seconds()
            self._on_the_wire.extend(data)

    def take_sent(self) -> bytes:
        """The bytes that have left the TX pin since the last call."""
        sent, self._sent = self._sent, bytearray()
        return bytes(sent)

    def reset(self) -> None:
        super().reset()
        self.received, self.overrun = None, False
        self._on_the_wire.clear()

    def _catch_up(self) -> None:
        """Deliver the bytes that have arrived while the firmware was busy."""
        now, byte_time = self._seconds(), _BITS_PER_BYTE / self._baud
        while self._on_the_wire and self._last_arrival + byte_time <= now:
            self._last_arrival += byte_time
            self.accept(self._on_the_wire.popleft())

    def _next_byte_arrives(self) -> None:
        self._last_arrival, self._one_has_arrived = self._seconds(), True
        self.accept(self._on_the_wire.popleft())


class Peripherals(Protocol):
    """A family's emulated peripherals. The shared code uses only the USART."""

    @property
    def usart(self) -> SerialPort: ...
