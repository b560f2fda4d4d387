"""The default boards follow a tree's core."""

import pytest

from opaquegen.codegen import Options
from opaquegen.hil.bench.device_meter import DeviceMeter, build_bench_firmware
from opaquegen.hil.bench.meter import ModelMeter
from opaquegen.hil.bench.sections import run_section
from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.launch import Setup, emulate, greet


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "target", "board"),
    [
        ("emulator", "cortex-m0", "emulator-stm32g0"),
        ("emulator", "cortex-m4f", "emulator"),
        ("emulator", "portable", "emulator"),
        ("qemu", "cortex-m0", "qemu"),
        ("qemu", "cortex-m4", "qemu"),
        ("nucleo-f401re", "cortex-m0", "nucleo-f401re"),
    ],
)
def test_the_board_for_a_tree(name, target, board):
    assert Setup(name).board_for(Options(target)).name == board


@pytest.mark.quick
def test_the_tree_for_a_board():
    names = "emulator", "nucleo-g071rb", "host"
    targets = [Setup(name).default_options.target for name in names]
    assert targets == ["cortex-m4", "cortex-m0", "portable"]


def test_the_timer_gives_the_models_figures_within_a_nucleos_memory(bench_library, tmp_path):
    library, board = bench_library("cortex-m0"), find_board("nucleo-g071rb")
    firmware = build_bench_firmware(library, board, tmp_path, "uart")
    connection = greet(emulate(firmware, board, count_cycles=True), firmware, board)
    meters = (
        DeviceMeter(connection, firmware, "measured", board.core),
        ModelMeter(library.elf, board.core),
    )
    on_chip, in_model = ([row.cycles for row in run_section("hash", m, str)] for m in meters)
    assert on_chip == in_model != []
