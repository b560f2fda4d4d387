"""An emulated Cortex-M microcontroller. Private.

It is strict: as on a real chip, the serial line, the FPU and the cycle counter work only once the
firmware has set them up. The memory map and the vendor's peripherals come from `hil/families/`.
"""

from opaquegen.hil.chip.emulator import Chip
from opaquegen.hil.chip.link import ChipLink

__all__ = ["Chip", "ChipLink"]
