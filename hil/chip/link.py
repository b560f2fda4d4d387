"""The terminal on an emulated chip's USART."""

from opaquegen.hil.chip.core import Chip
from opaquegen.hil.link import LinkError


class ChipLink:
    """A `Link` that runs the chip while it reads. An idle chip is silent at once, not in time."""

    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def write(self, data: bytes) -> None:
        self._chip.usart.receive(data)

    def read(self, timeout: float) -> bytes:
        self._chip.run()
        sent = self._chip.usart.take_sent()
        if not sent and (obstacle := self._chip.usart.obstacle()):
            raise LinkError(
                f"the emulated USART passes no byte: {obstacle}.\n"
                "  Check how the firmware sets it up against the board's description."
            )
        return sent
