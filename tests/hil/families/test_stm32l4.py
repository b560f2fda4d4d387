"""The STM32L4: its registers against ST's description, and its strict chip."""

import re

import pytest

from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.families.family import SHARED_FIRMWARE
from opaquegen.hil.link import DeviceHung, LinkError
from support.registers import Defines
from support.relinking import replace_once
from support.svd import read_svd

BOARD = find_board("nucleo-l432kc")
FAMILY = BOARD.family
ONE = (1).to_bytes(32, "little")


@pytest.mark.parametrize("description", ["STM32L4x2.svd", "STM32L4x5.svd"])
def test_every_register_and_bit_is_where_st_has_it(description):
    svd = read_svd(description)
    files = FAMILY.firmware / "stm32l4.h", FAMILY.driver("usart.c")
    defines = Defines(*files, SHARED_FIRMWARE / "stm32_pins.h")
    names = [name for name in Defines(*files).names if not name.startswith("GPIO_")]
    assert len(names) >= 25
    for usart in ("USART1", "USART2"):
        for name in names:
            expected = svd[re.sub("^USART_", f"{usart}_", name)]
            assert defines.value(name, base=svd[f"{usart}_BASE"]) == expected, name
    for port, letter in enumerate("ABCD"):
        assert defines.value("RCC_AHB2ENR_GPIOAEN") << port == svd[f"RCC_AHB2ENR_GPIO{letter}EN"]
        for register in ("MODER", "PUPDR", "AFRL", "AFRH"):
            assert defines.value(f"GPIO_{register}", port=port) == svd[f"GPIO{letter}_{register}"]


def test_it_runs_at_16_mhz_and_counts_cycles(start_small):
    chip, connection = start_small(BOARD, cycles=True)
    assert (chip.peripherals.rcc.core_hz, connection.loop_cycles) == (16_000_000, 3000)
    assert connection.call("fe_reduce", a=ONE)["r"] == ONE


@pytest.mark.parametrize(
    ("name", "step", "instead", "complaint"),
    [
        ("clock.c", "RCC_CR |= RCC_CR_HSION;", "", "does not give 115200 baud"),
        ("clock.c", "becomes(&RCC_CR, RCC_CR_HSIRDY, RCC_CR_HSIRDY)", "1", "HSI16 is not ready"),
        ("clock.c", " | SW_HSI16", "", "does not give 115200 baud"),
        ("usart.c", "enable_clock(&USART_CLOCKS, USART_CLOCK);", "", "clock of USART2 is off"),
        ("usart.c", "USART_FUNCTION(BOARD_RX_PORT, BOARD_RX_PIN)", "7u", "PA15 .* function 3"),
    ],
)
def test_no_byte_passes_without_a_step(start_small, name, step, instead, complaint):
    with pytest.raises((LinkError, DeviceHung), match=complaint):
        start_small(BOARD, name, replace_once(FAMILY.driver(name).read_text(), step, instead))
