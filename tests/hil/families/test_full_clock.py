"""The STM32F4 at its full clock, on an emulated chip that knows each part's limits."""

from dataclasses import replace

import pytest

from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.launch import emulate, greet
from opaquegen.hil.link import DeviceHung
from support.relinking import replace_once

BOARD = find_board("nucleo-f446re").at_full_clock()
CLOCK = BOARD.family.driver("clock.c").read_text()
MHZ = {0x423: 84, 0x433: 84, 0x413: 168, 0x419: 180, 0x421: 180, 0x434: 180}
CACHES, PREFETCH = 0x600, 0x100
ONE = (1).to_bytes(32, "little")


@pytest.mark.parametrize("device_id", BOARD.family.device_ids, ids=hex)
def test_each_chip_reaches_it(firmware, device_id):
    board = replace(BOARD, device_id=device_id).at_full_clock()
    # One build serves the chips that have the same settings.
    alike = next(i for i, clock in BOARD.family.full_clocks.items() if clock == board.full_clock)
    built = firmware("portable", "small", only=("x25519",), board=replace(board, device_id=alike))
    link = emulate(built, board)
    assert greet(link, built, board).call("fe_reduce", a=ONE)["r"] == ONE
    rcc = link._chip.peripherals.rcc
    assert rcc.core_hz == board.full_clock.hz == MHZ.get(device_id, 100) * 1_000_000
    assert rcc.flash.read(0) == CACHES | PREFETCH | board.full_clock.wait_states


def test_revision_a_of_the_f407_does_not_prefetch(start_small):
    chip, _ = start_small(find_board("stm32f4discovery").at_full_clock())
    chip.peripherals.identity.device_id = 0x411
    chip.reset()
    chip.run()
    rcc = chip.peripherals.rcc
    assert (rcc.core_hz, rcc.flash.read(0)) == (168_000_000, CACHES | 5)


def test_the_f401_refuses_a_multiplier_that_other_chips_allow(start_small):
    """These factors also give 84 MHz, but stm32f401xe.h has an RCC_PLLN_MIN_VALUE of 192."""
    halved = replace_once(CLOCK, "PLLM, BOARD_PLL_M", "PLLM, 8")
    halved = replace_once(halved, "PLLN, BOARD_PLL_N", "PLLN, 168")
    with pytest.raises(DeviceHung, match="N must be at least 192"):
        start_small(find_board("nucleo-f401re").at_full_clock(), "clock.c", halved)


@pytest.mark.parametrize(
    ("step", "instead", "complaint"),
    [
        ("return comes_up(&RCC_CR, RCC_CR_PLLRDY);", "return 1;", "PLL is not ready"),
        ("PLLM, BOARD_PLL_M", "PLLM, 4", "input is outside"),
        ("PLLN, BOARD_PLL_N", "PLLN, 440", "VCO is outside"),
        ("PLLQ, BOARD_PLL_Q", "PLLQ, 4", "above 48 MHz"),
        ("VOS, BOARD_VOLTAGE", "VOS, 2", "voltage is too low"),
        ("BOARD_OVERDRIVE &&", "0 &&", "voltage is too low for 180 MHz"),
        ("!comes_up(&PWR_CSR, PWR_CSR_ODRDY)", "0", "over-drive is not ready"),
        ("|= RCC_CR_PLLON;", "|= RCC_CR_PLLON; PWR_CR = 0;", "VOS changed with the PLL on"),
        ("|= RCC_CR_PLLON;", "|= RCC_CR_PLLON; RCC_PLLCFGR = 0;", "written with the PLL on"),
        (" || !prepare_flash()", "", "flash needs 5 wait states"),
        ("PPRE1, BUS_PRESCALER", "PPRE1, 4", "APB1 is too fast"),
        ("PPRE2, BUS_PRESCALER", "PPRE2, 0", "APB2 is too fast"),
    ],
)
def test_the_chip_names_a_mistake(start_small, step, instead, complaint):
    with pytest.raises(DeviceHung, match=complaint):
        start_small(BOARD, "clock.c", replace_once(CLOCK, step, instead))


@pytest.mark.parametrize("flag", ["voltage_ready", "overdrive_ready", "overdrive_switched"])
def test_no_wait_is_endless(start_small, flag):
    chip, connection = start_small(BOARD)
    getattr(chip.peripherals.rcc.power, flag).broken = True
    chip.reset()
    chip.run()
    assert chip.peripherals.rcc.core_hz == 16_000_000
    assert connection.call("fe_reduce", a=ONE)["r"] == ONE
