"""ST's STM32F4 family. Its registers are described in ST's reference manual RM0090."""

from collections.abc import Callable
from pathlib import Path

from opaquegen.hil.cores import CORES
from opaquegen.hil.families.family import Family, Memory, QemuMachine, UsartPins, VirtualBoard
from opaquegen.hil.families.stm32f4.full_clocks import FULL_CLOCKS
from opaquegen.hil.families.stm32f4.peripherals import Identity, Stm32f4Peripherals

_DEV_ID_BITS = 0xFFF
_STM32F2, _STM32F405_F407 = 0x411, 0x413
_CPUID, _PART_NUMBER_BITS, _CORTEX_M4 = 0xE000_ED00, 0xFFF0, 0xC240


def _read_device_id(read_word: Callable[[int], int]) -> int:
    """The DEV_ID field of the register DBGMCU_IDCODE.

    Revision A of the STM32F405 and F407, found on early Discovery boards, wrongly reports the ID
    of the STM32F2. A real STM32F2 has a Cortex-M3, so the core tells them apart.
    """
    reported = read_word(Identity.BASE) & _DEV_ID_BITS
    is_cortex_m4 = read_word(_CPUID) & _PART_NUMBER_BITS == _CORTEX_M4
    return _STM32F405_F407 if reported == _STM32F2 and is_cortex_m4 else reported


FAMILY = Family(
    name="STM32F4",
    core=CORES["cortex-m4"],
    folder=Path(__file__).parent,
    flash=Memory(0x0800_0000, least_kib=64, most_kib=2048),
    ram=Memory(0x2000_0000, least_kib=32, most_kib=512),
    # The internal oscillator, which the chip starts on. At this speed flash needs no wait states.
    clock_hz=16_000_000,
    # Every pin that carries the signal on at least one STM32F4.
    usart_pins={
        1: UsartPins(tx=("PA9", "PA15", "PB6"), rx=("PA10", "PB3", "PB7")),
        2: UsartPins(tx=("PA2", "PD5"), rx=("PA3", "PD6")),
        6: UsartPins(tx=("PC6", "PA11", "PG14"), rx=("PC7", "PA12", "PG9")),
    },
    default_usart=2,
    # pyOCD has this target built in, and every STM32F4 has its flash sectors, up to the first MiB.
    default_pyocd_target="stm32f429xg",
    pyocd_target_prefix="stm32f4",
    # In order: F405/407, F427/429, F446, F401xB/C, F411, F401xD/E, F469, F412, F410 and F413.
    device_ids=(0x413, 0x419, 0x421, 0x423, 0x431, 0x433, 0x434, 0x441, 0x458, 0x463),
    read_device_id=_read_device_id,
    full_clocks=FULL_CLOCKS,
    attach_peripherals=Stm32f4Peripherals,
    virtual_boards=(
        VirtualBoard("emulator", "emulator", flash_kib=1024, ram_kib=128),
        VirtualBoard("qemu", "qemu", flash_kib=1024, ram_kib=128),
    ),
    qemu=QemuMachine("netduinoplus2", uart_index=1),  # an STM32F405
)
