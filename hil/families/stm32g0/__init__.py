"""ST's STM32G0 family. Its registers are described in ST's reference manual RM0444."""

from pathlib import Path

from opaquegen.hil.cores import CORES
from opaquegen.hil.families.family import Family, Memory, UsartPins, VirtualBoard
from opaquegen.hil.families.stm32g0.peripherals import Stm32g0Peripherals

_DBG_IDCODE, _DEV_ID_BITS = 0x4001_5800, 0xFFF

FAMILY = Family(
    name="STM32G0",
    core=CORES["cortex-m0plus"],
    folder=Path(__file__).parent,
    flash=Memory(0x0800_0000, least_kib=64, most_kib=512),
    ram=Memory(0x2000_0000, least_kib=32, most_kib=144),
    # The internal oscillator, which the chip starts on. At this speed flash needs no wait states.
    clock_hz=16_000_000,
    usart_pins={
        1: UsartPins(tx=("PA9", "PB6"), rx=("PA10", "PB7")),
        2: UsartPins(tx=("PA2",), rx=("PA3",)),
    },
    default_usart=2,
    default_pyocd_target="stm32g071rbtx",  # pyOCD has no STM32G0 built in, so this needs a pack
    pyocd_target_prefix="stm32g0",
    # The G07x and G08x, then the G0Bx and G0Cx. The other parts have too little RAM.
    device_ids=(0x460, 0x467),
    read_device_id=lambda read_word: read_word(_DBG_IDCODE) & _DEV_ID_BITS,
    attach_peripherals=Stm32g0Peripherals,
    # The memory of an STM32G0B1, so that large cases and unoptimised builds fit.
    virtual_boards=(VirtualBoard("emulator-stm32g0", "emulator", flash_kib=512, ram_kib=128),),
)
