"""Nordic's nRF51, as far as QEMU's micro:bit needs. It is the only Cortex-M0 that QEMU has."""

from pathlib import Path

from opaquegen.hil.cores import CORES
from opaquegen.hil.families.family import Family, Memory, QemuMachine, UsartPins, VirtualBoard

FAMILY = Family(
    name="nRF51",
    core=CORES["cortex-m0"],
    folder=Path(__file__).parent,
    flash=Memory(0x0000_0000, least_kib=256, most_kib=256),
    ram=Memory(0x2000_0000, least_kib=16, most_kib=32),
    clock_hz=16_000_000,
    usart_pins={0: UsartPins(tx=("PA24",), rx=("PA25",))},  # Nordic calls them P0.24 and P0.25
    default_usart=0,
    virtual_boards=(VirtualBoard("qemu-microbit", "qemu", flash_kib=256, ram_kib=16),),
    qemu=QemuMachine("microbit", uart_index=0, ram_property="nrf51-soc.sram-size"),
)
