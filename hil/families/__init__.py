"""The chip families that the test firmware runs on. Private.

Each family has one folder here, with its firmware, its emulated peripherals and its built-in
boards. No other code knows a family's addresses or registers. `family.py` says what it provides.
`shared/` has the start-up code and the drivers that serve several families, and `stm32.py` what the
emulated STM32s share.
"""

from opaquegen.hil.families import stm32f4, stm32g0, stm32l4

FAMILIES = (stm32f4.FAMILY, stm32g0.FAMILY, stm32l4.FAMILY)

FORMAT_1_FAMILY = stm32f4.FAMILY
"""A user's board file in format 1 names no family, and always means this one."""
