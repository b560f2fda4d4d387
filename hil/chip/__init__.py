"""An emulated STM32F4 that is as unforgiving as silicon about how it is set up. Private."""

from opaquegen.hil.chip.core import Chip
from opaquegen.hil.chip.link import ChipLink

__all__ = ["Chip", "ChipLink"]
