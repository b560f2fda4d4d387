"""Builds a generated tree, runs it on a host, an emulator or a board, and judges it.

Only the names in `__all__` are public; the modules of this package are private.
"""

from opaquegen.hil.api import Device, open_device
from opaquegen.hil.device import Result
from opaquegen.hil.firmware_api import EmulatedChip, check_constant_time, emulate
from opaquegen.hil.formula_api import FormulaDevice, open_formulas

__all__ = [
    "Device",
    "EmulatedChip",
    "FormulaDevice",
    "Result",
    "check_constant_time",
    "emulate",
    "open_device",
    "open_formulas",
]
