"""The board files and saved failures of release 0.1.0 still open, and mean what they meant."""

import pytest

from opaquegen.hil.boards.board_file import read_board
from support.released import RELEASE, assert_has_released_keys, recorded

SAVED_FAILURE = "saved-failures.json"

DEFAULT_LINK = ("stm32f429xg", 2, "PA2", "PA3", 115200)
# Flash and RAM in KiB, the device ID, pyOCD's target, the USART, its two pins and its rate.
BOARDS = {
    "blackpill-f411": (512, 128, 0x431, "stm32f412xe", 1, "PB6", "PB7", 460800),
    "nucleo-f401re": (512, 96, 0x433, *DEFAULT_LINK),
    "nucleo-f411re": (512, 128, 0x431, *DEFAULT_LINK),
    "nucleo-f446re": (512, 128, 0x421, *DEFAULT_LINK),
    "stm32f4discovery": (1024, 128, 0x413, *DEFAULT_LINK),
}


def settings(board):
    chip = board.flash_kib, board.ram_kib, board.device_id, board.pyocd_target
    return (*chip, board.usart, str(board.tx), str(board.rx), board.baud)


@pytest.mark.quick
@pytest.mark.parametrize("name", BOARDS)
def test_a_board_file_is_read_whole(name):
    board = read_board(RELEASE / "boards" / f"{name}.toml")
    assert (board.name, settings(board)) == (name, BOARDS[name])


@pytest.mark.quick
def test_a_board_file_keeps_its_defaults(tmp_path):
    (tmp_path / "bare.toml").write_text("format = 1\nflash_kib = 256\nram_kib = 64\n")
    board = read_board(tmp_path / "bare.toml")
    assert (board.name, settings(board)) == ("bare", (256, 64, None, *DEFAULT_LINK))


def test_firmware_is_built_from_a_board_file(opaquegen, released_tree, tmp_path):
    board, tree = RELEASE / "boards/blackpill-f411.toml", released_tree(profile="small")
    run = opaquegen("hil", tree, "--board", board, "--build-only", "--save-firmware", "built")
    assert run.status == 0, run.err
    assert {path.name for path in tmp_path.glob("built/*")} >= {"firmware.bin", "firmware.elf"}


@pytest.mark.parametrize("name", [SAVED_FAILURE, "every-operation.json"])
def test_every_saved_call_is_replayed(opaquegen, tree, name):
    run = opaquegen(
        "hil", tree("portable"), "--board", "host", "--vectors", RELEASE / name, "--json"
    )
    assert run.status == 0, run.out
    assert run.json["passed"] == sum(len(case["calls"]) for case in recorded(name)["cases"])


def test_a_saved_failure_still_shows_the_fault_that_caused_it(opaquegen, released_tree):
    tree = released_tree("portable")
    source = tree / "src/exchange.c"
    source.write_text(source.read_text().replace("(og_equal(tag,", "(!og_equal(tag,"))
    run = opaquegen("hil", tree, "--board", "host", "--vectors", RELEASE / SAVED_FAILURE, "--json")
    saved = [case["calls"][-1]["operation"] for case in recorded(SAVED_FAILURE)["cases"]]
    assert (run.status, [failure["operation"] for failure in run.json["failures"]]) == (1, saved)
    assert_has_released_keys(run.json, "hil with failures")
