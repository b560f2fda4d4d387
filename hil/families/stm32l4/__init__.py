"""ST's STM32L4 family. Its registers are described in ST's reference manuals RM0351 and RM0394."""

from pathlib import Path

from opaquegen.hil.cores import CORES
from opaquegen.hil.families.family import Family, Memory, UsartPins, VirtualBoard
from opaquegen.hil.families.stm32l4.peripherals import Stm32l4Peripherals

_DBGMCU_IDCODE, _DEV_ID_BITS = 0xE004_2000, 0xFFF

FAMILY = Family(
    name="STM32L4",
    core=CORES["cortex-m4"],
    folder=Path(__file__).parent,
    flash=Memory(0x0800_0000, least_kib=64, most_kib=1024),
    ram=Memory(0x2000_0000, least_kib=32, most_kib=320),
    # The internal oscillator that `clock.c` switches to. At this speed flash needs no wait states.
    clock_hz=16_000_000,
    # Every pin of ports A to D that carries the signal on at least one STM32L4.
    usart_pins={
        1: UsartPins(tx=("PA9", "PB6"), rx=("PA10", "PB7")),
        2: UsartPins(tx=("PA2", "PD5"), rx=("PA3", "PA15", "PD6")),
    },
    default_usart=2,
    default_pyocd_target="stm32l475xg",
    pyocd_target_prefix="stm32l4",
    # In order: L47x and L48x, L43x and L44x, L49x and L4Ax, L45x and L46x, L41x and L42x.
    device_ids=(0x415, 0x435, 0x461, 0x462, 0x464),
    read_device_id=lambda read_word: read_word(_DBGMCU_IDCODE) & _DEV_ID_BITS,
    attach_peripherals=Stm32l4Peripherals,
    # The memory of an STM32L476RG.
    virtual_boards=(VirtualBoard("emulator-stm32l4", "emulator", flash_kib=1024, ram_kib=96),),
)
