"""What holds for every family, and that the shared code takes a chip's facts from its family."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.boards import catalog
from opaquegen.hil.boards.board_file import read_board
from opaquegen.hil.chip import Chip
from opaquegen.hil.chip.bus import BusError
from opaquegen.hil.families import FAMILIES, stm32f4
from opaquegen.hil.families.family import SHARED_FIRMWARE, Memory, Pin, UsartPins, VirtualBoard
from opaquegen.hil.firmware import harness
from opaquegen.hil.firmware.build import firmware_includes
from opaquegen.hil.image import Image
from opaquegen.hil.launch import Setup, emulate, greet
from support.tools import needs

each_family = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
CPUID, DWT_CYCCNT = 0xE000_ED00, 0xE000_1004
ONE = (1).to_bytes(32, "little")


@pytest.fixture
def invented(monkeypatch, tmp_path):
    """Adds a family to the list: an STM32F4 with other addresses, another clock and one USART."""
    shutil.copytree(stm32f4.FAMILY.firmware, tmp_path / "firmware")
    (tmp_path / "boards").mkdir()
    (tmp_path / "boards/invented-kit.toml").write_text("format = 1\nflash_kib = 32\nram_kib = 8\n")
    family = replace(
        stm32f4.FAMILY,
        name="invented",
        folder=tmp_path,
        flash=Memory(0x1000_0000, least_kib=32, most_kib=256),
        ram=Memory(0x2400_0000, least_kib=8, most_kib=64),
        clock_hz=4_000_000,
        usart_pins={1: UsartPins(tx=("PB6",), rx=("PB7",))},
        default_usart=1,
        default_pyocd_target="invented1",
        pyocd_target_prefix="invented",
        virtual_boards=(VirtualBoard("invented-emulator", "emulator", 256, 64),),
    )
    monkeypatch.setattr(catalog, "FAMILIES", (*FAMILIES, family))
    return family


def test_a_new_family_is_built_and_emulated_from_its_own_facts(invented, firmware):
    setup = Setup("invented-emulator")
    built = firmware(board=setup.board)
    symbols = Image(built.elf).symbols
    assert symbols["reset_handler"] >> 24 == 0x10
    assert symbols["ram_end"] == 0x2401_0000
    with setup.start(built) as device:
        assert device.call("fe_reduce", a=ONE)["r"] == ONE


@pytest.mark.quick
def test_a_board_file_has_its_familys_defaults_and_limits(invented):
    board = catalog.find_board("invented-kit")
    assert (board.family, board.pyocd_target) == (invented, "invented1")
    assert (board.usart, board.tx, board.rx) == (1, Pin("B", 6), Pin("B", 7))
    with pytest.raises(UsageError, match=r"flash_kib is 32, but must be .* 64 to 2048"):
        read_board(invented.board_files[0])


@pytest.mark.quick
def test_no_two_built_in_boards_share_a_name():
    count = sum(len(family.virtual_boards) + len(family.board_files) for family in FAMILIES)
    assert len(catalog.builtin_boards()) == count


@each_family
def test_an_edit_to_a_familys_sources_makes_firmware_stale(family, tree, tmp_path, monkeypatch):
    inside = family.firmware.relative_to(harness._CHIP_FAMILIES)
    copy = shutil.copytree(harness._CHIP_FAMILIES, tmp_path / "families")
    monkeypatch.setattr(harness, "_CHIP_FAMILIES", copy)
    sources = sorted((copy / inside).iterdir())
    identities = {harness.Harness.around(tree()).identity}
    for source in sources:
        source.write_text(source.read_text() + "\n")
        identities.add(harness.Harness.around(tree()).identity)
    assert len(identities) == len(sources) + 1 > 1


@each_family
def test_a_familys_c_compiles_without_warnings(family, firmware):
    needs("arm-none-eabi-gcc")
    board = catalog.find_board(family.virtual_boards[0].name)
    built = firmware("portable", "small", board=board)
    includes = [f"-I{path}" for path in firmware_includes(built.harness, board, built.elf.parent)]
    folders = family.firmware, SHARED_FIRMWARE, harness.SOURCES / "board"
    sources = {path for folder in folders for path in folder.glob("*.c")}
    sources |= {family.driver(name) for name in ("usart.c", "clock.c", "counter.c")}
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    command = [
        "arm-none-eabi-gcc",
        *family.core.compiler_flags("gcc"),
        *strict,
        *includes,
        *sources,
    ]
    assert subprocess.run(command, capture_output=True, text=True).stderr == ""


@pytest.mark.quick
def test_the_emulated_chip_has_only_what_its_familys_core_has():
    core = replace(stm32f4.FAMILY.core, cpuid=0x410C_C601, has_dwt=False)
    chip = Chip(replace(stm32f4.FAMILY, core=core).board("no-dwt", "emulator", 64, 32))
    assert chip.read(CPUID, 4) == core.cpuid.to_bytes(4, "little")
    with pytest.raises(BusError):
        chip.read(DWT_CYCCNT, 4)


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.slow)])
def test_firmware_that_outgrows_the_flash_is_refused_with_the_way_out(firmware, compiler):
    tiny = stm32f4.FAMILY.board("tiny", "emulator", flash_kib=4, ram_kib=32)
    with pytest.raises(UsageError, match=r"(?s)not fit the 4 KiB of flash of tiny.*--only"):
        firmware("portable", "small", only=("x25519",), board=tiny, compiler=compiler)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["nucleo-g071rb", "nucleo-l432kc"])
def test_the_whole_default_tree_fits_the_smallest_boards(firmware, name):
    setup = Setup(name)
    built = firmware(setup.default_options.target, board=setup.board)
    connection = greet(emulate(built, setup.board), built, setup.board)
    assert connection.call("fe_reduce", a=ONE)["r"] == ONE
