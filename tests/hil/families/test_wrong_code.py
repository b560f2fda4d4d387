"""Each family's chip shows a wrong instruction, and faults where silicon does."""

import shutil

import pytest
from unicorn.arm_const import UC_ARM_REG_R0

from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.chip import Chip, alignment
from opaquegen.hil.chip.system import SystemControl
from opaquegen.hil.families import FAMILIES
from opaquegen.hil.faults import FaultCause
from opaquegen.hil.firmware.build import flash_image
from opaquegen.hil.launch import Setup
from opaquegen.hil.toolchain import find_toolchain
from support import mutants

EMULATORS = [family.virtual_boards[0].name for family in FAMILIES]
SLIPS = {
    "cortex-m4": ("og_fe_add_regs", "umaal", "umlal"),
    "cortex-m0": ("og_fe_add", "adds", "subs"),
}


@pytest.mark.parametrize("name", EMULATORS)
def test_one_wrong_instruction_fails(opaquegen, tree, tmp_path, name):
    target = Setup(name).default_options.target
    right = tree(target, "small", only=("x25519",))
    wrong = shutil.copytree(right, tmp_path / "wrong")
    files = mutants.assembly_files(wrong)
    mutants.write_files(wrong, mutants.edited(files, *SLIPS[target]))
    runs = [opaquegen("hil", each, "--board", name, "--count", 0) for each in (right, wrong)]
    assert [run.status for run in runs] == [0, 1]
    assert f"FAILED on {name} " in runs[1].out


PROGRAM = """
    .syntax unified
    .thumb
    .word 0x20001000, 0x08000011, 0, 0x08000001 + handler - start
    .equ start, . - 16
again:
    yield
    movs r1, r0
    {code}
    b again
handler:
    yield
    b handler
"""


@pytest.fixture
def faults(tmp_path):
    """`faults(name, code)` gives a function that runs `code` with r0 = r1 = RAM + an offset."""

    def start(name, code):
        board = find_board(name)
        (tmp_path / "test.S").write_text(PROGRAM.format(code=code))
        elf = find_toolchain(core=board.core).build([tmp_path / "test.S"], tmp_path / "test.elf")
        chip = Chip(board)
        chip.program(flash_image(elf))
        chip.reset()
        chip.run()

        def run(offset):
            chip.cpu.reg_write(UC_ARM_REG_R0, board.ram.start + 64 + offset)
            chip.run()
            return chip.system.read(SystemControl.CFSR) == FaultCause.UNALIGNED

        return run

    return start


NARROW = ["ldm r1!, {r2, r3}", "stm r1!, {r2, r3}"]
WIDE = ["ldm r1, {r2, r8}", "stmdb r1!, {r2, r3}", "ldrd r2, r3, [r1, #8]", "strd r2, r3, [r1], #8"]
WIDE += ["mov r12, r1; cmp r1, r0; it eq; ldrdeq r2, r3, [r12]"]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "code"),
    [(name, code) for name in EMULATORS for code in NARROW]
    + [(name, code) for name in ("emulator", "emulator-stm32l4") for code in WIDE],
)
def test_an_unaligned_access_to_several_words_faults(faults, name, code):
    run = faults(name, code)
    assert [run(0), run(4), run(2)] == [False, False, True]


@pytest.mark.quick
@pytest.mark.parametrize(
    "code", ["ldr r2, [r1]; strh r2, [r1]", "cmp r1, r0; it ne; ldrdne r2, r3, [r1]"]
)
def test_a_single_word_or_a_skipped_instruction_does_not(faults, code):
    assert not faults("emulator", code)(1)


@pytest.mark.quick
def test_an_instruction_that_ran_often_is_checked_again_in_the_next_round(faults):
    run = faults("emulator", "ldrd r2, r3, [r1]")
    assert not any(run(0) for _ in range(2 * alignment.CHECKS_IN_A_ROUND))
    assert any(run(1) for _ in range(alignment.REQUESTS_IN_A_ROUND))
