"""The host's end of an emulated chip's serial line."""

from opaquegen.hil.chip.emulator import Chip
from opaquegen.hil.link import LinkError


class ChipLink:
    """A `Link` to an emulated chip, which runs only during `read`.

    A read returns as soon as the firmware waits for input, so it never uses its timeout.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def write(self, data: bytes) -> None:
        self._chip.usart.receive(data)

    def read(self, timeout: float) -> bytes:
        self._chip.run()
        usart = self._chip.usart
        if sent := usart.take_sent():
            return sent
        if mistake := usart.setup_mistake("transmitter") or usart.setup_mistake("receiver"):
            raise LinkError(
                f"the emulated USART passes no byte: {mistake}.\n"
                "  Check how the firmware sets it up against the board's description."
            )
        return b""
