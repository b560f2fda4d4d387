"""Pins, memory sizes and clocks, against modm-devices, which extracts them from ST's database."""

from functools import cache
from importlib.resources import files

import pytest
from modm_devices.parser import DeviceParser

from opaquegen.hil.boards.catalog import builtin_boards, find_board
from opaquegen.hil.chip import Chip

# Each board's chip, and the file that describes it.
PARTS = {
    "stm32f4discovery": ("stm32f407vgt6", "stm32f4-05_07_15_17"),
    "nucleo-f401re": ("stm32f401ret6", "stm32f4-01_11"),
    "nucleo-f411re": ("stm32f411ret6", "stm32f4-01_11"),
    "nucleo-f446re": ("stm32f446ret6", "stm32f4-46"),
    "nucleo-g071rb": ("stm32g071rbt6", "stm32g0-71_81"),
    "nucleo-l432kc": ("stm32l432kcu6", "stm32l4-32_42"),
    "nucleo-l476rg": ("stm32l476rgt6", "stm32l4-76_86"),
}
each_board = pytest.mark.parametrize(
    "name", [name for name, board in builtin_boards().items() if board.loader == "pyocd"]
)


@cache
def part_of(name):
    part, file = PARTS[name]
    path = files("modm_devices") / f"resources/devices/stm32/{file}.xml"
    return next(d for d in DeviceParser().parse(str(path)).get_devices() if d.partname == part)


@each_board
def test_the_chip_has_that_memory(name):
    board, present = find_board(name), set()
    for memory in part_of(name).get_driver("core")["memory"]:
        start = int(memory["start"], 16)
        present |= set(range(start, start + int(memory["size"]), 1024))
    assert {*board.flash[::1024], *board.ram[::1024]} <= present


@each_board
def test_the_pins_have_the_functions_that_the_emulated_chip_demands(name):
    board = find_board(name)
    functions = {
        (f"P{pin['port'].upper()}{pin['pin']}", signal["name"]): int(signal["af"])
        for pin in part_of(name).get_driver("gpio")["gpio"]
        for signal in pin.get("signal", [])
        if (signal.get("driver"), signal.get("instance")) == ("usart", str(board.usart))
    }
    demanded = Chip(board).usart.wiring.alternate_function
    assert functions[str(board.tx), "tx"] == demanded(board.tx)
    assert functions[str(board.rx), "rx"] == demanded(board.rx)


@each_board
def test_the_clocks_and_their_wait_states(name):
    board, part = find_board(name), part_of(name)
    at_3_volts = max(part.get_driver("flash")["latency"], key=lambda row: int(row["vcore-min"]))

    def wait_states(hz):
        return sum(hz > int(step["hclk-max"]) for step in at_3_volts["wait-state"])

    assert wait_states(board.family.clock_hz) == 0
    if full := board.family.full_clocks.get(board.device_id):
        assert [str(full.hz)] == part.get_driver("rcc")["max-frequency"]
        assert full.wait_states == wait_states(full.hz)
