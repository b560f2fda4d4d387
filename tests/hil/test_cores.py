"""The decoder, and that a `Core` alone decides how code is built, timed and checked."""

from dataclasses import replace
from itertools import islice

import pytest

from opaquegen.codegen import Options
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.hil.cores import CORES, DEFAULT_CORE
from opaquegen.hil.cores.core import CyclePrices
from opaquegen.hil.cores.thumb.decoder import possible_fpu_instructions
from opaquegen.hil.cores.thumb.instruction import MemoryAccess
from opaquegen.hil.image import Image
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import find_toolchain, usual_toolchain
from opaquegen.hil.verify.secrets.memory import SECRET, Stuck, TrackedMemory
from opaquegen.hil.verify.secrets.processor import RETURN, Processor

pytestmark = pytest.mark.quick

ACCESSES = {
    "ldr r0, [r1, #-8]!": MemoryAccess(True, ("r0",), "r1", offset=-8, base_step=-8),
    "strh r0, [r1], #6": MemoryAccess(False, ("r0",), "r1", base_step=6, size=2),
    "ldrsb r9, [ip, r2, lsl #3]": MemoryAccess(
        True, ("r9",), "r12", index="r2", index_shift=3, size=1, signed=True
    ),
    "vpush {d8}": MemoryAccess(
        False, ("s16", "s17"), "sp", offset=-8, base_step=-8, needs_alignment=True
    ),
    "ldm r0, {r1, pc}": MemoryAccess(True, ("r1", "pc"), "r0", needs_alignment=True),
    "adds r0, r1": None,
}
# Code -> its result registers, whether it branches, and by how much it grows the stack.
EFFECTS = {
    "umaal r0, r1, r2, r3": (("r0", "r1"), False, 0),
    "vmov r0, r1, d0": (("r0", "r1"), False, 0),
    "cmp r0, r1": ((), False, 0),
    "sub.w sp, sp, #400": (("sp",), False, 400),
    "pop {r4, pc}": (("r4", "pc"), True, -8),
    "mov sp, r7": (("sp",), False, None),
    "add sp, r1": (("sp",), False, None),
    "bx r3": ((), True, 0),
}
IT_BLOCK = "ite hi; addhi r0, r1; movls r0, #1; movs r0, #2"
PRODUCT = "umull r0, r1, r0, r0"
SINGLE_ACCESSES = ["ldr r1, [r0]", "str r1, [r0]", "ldrh r1, [r0]", "strh r1, [r0]"]
SNIPPETS = [*ACCESSES, *EFFECTS, IT_BLOCK, PRODUCT, *SINGLE_ACCESSES]
NAMES = {code: f"snippet{i}" for i, code in enumerate(SNIPPETS)}


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    source = tmp_path_factory.mktemp("cores") / "snippets.S"
    functions = (f".thumb_func\n{name}: {code}\nbx lr\n" for code, name in NAMES.items())
    source.write_text(".syntax unified\n.thumb\n" + "".join(functions))
    return find_toolchain(fpu=True).build([source], source.with_suffix(".elf"))


@pytest.fixture(scope="module")
def decode(elf):
    image = Image(elf)
    read = TrackedMemory(image.segments).initial_bytes
    return lambda code: DEFAULT_CORE.decode(read, image.symbols[NAMES[code]] & ~1)


@pytest.mark.parametrize("code", ACCESSES)
def test_a_memory_access_is_decoded(decode, code):
    assert next(decode(code)).access == ACCESSES[code]


@pytest.mark.parametrize("code", EFFECTS)
def test_results_branches_and_stack_growth(decode, code):
    instruction = next(decode(code))
    assert (instruction.results, instruction.is_branch, instruction.stack_growth) == EFFECTS[code]


def test_an_it_block_gives_conditions_and_stops_short_forms_setting_flags(decode):
    decoded = [(each.mnemonic, each.condition) for each in islice(decode(IT_BLOCK), 4)]
    assert decoded == [("ite", ""), ("add", "hi"), ("mov", "ls"), ("movs", "")]


def test_fpu_instructions_are_found_only_where_an_instruction_can_start():
    nop, vmov = bytes.fromhex("00bf"), bytes.fromhex("00ee100a")
    assert possible_fpu_instructions(nop + vmov + nop + b"\0" + vmov) == [2]


@pytest.mark.parametrize("target", TARGETS)
def test_a_tree_is_built_for_its_target_s_core(target):
    assert usual_toolchain(Options(target)).core == CORES[TARGETS[target].core]


def test_hard_float_is_refused_on_a_core_with_no_fpu():
    with pytest.raises(UsageError, match="no floating-point unit"):
        find_toolchain(fpu=True, core=replace(DEFAULT_CORE, fpu=None))


def test_another_core_has_its_own_prices(elf):
    prices = CyclePrices(cycles=lambda *_: 10, branch_penalty=lambda *_: 5)
    machine = Machine(elf, core=replace(DEFAULT_CORE, prices=prices))
    assert machine.call(NAMES[PRODUCT], timed=True).cost.cycles == 10 + 10 + 5


@pytest.mark.parametrize("variable_time", [{}, {"umull": "a long multiplication"}])
def test_another_core_has_its_own_leaks(elf, variable_time):
    image = Image(elf)
    processor = Processor(image, replace(DEFAULT_CORE, variable_time=variable_time))
    processor.prepare_call([SECRET])
    processor.run(image.symbols[NAMES[PRODUCT]] & ~1, {RETURN})
    assert list(processor.leaks.values()) == list(variable_time.values())


@pytest.mark.parametrize(
    ("code", "cores"),
    [
        ("adds r0, r1", {"cortex-m23", "cortex-m3", "cortex-m4"}),
        (IT_BLOCK, {"cortex-m3", "cortex-m4"}),
        (PRODUCT, {"cortex-m3", "cortex-m4"}),
        ("umaal r0, r1, r2, r3", {"cortex-m4"}),
        ("vpush {d8}", {"cortex-m4"}),
    ],
)
def test_an_architecture_knows_its_instructions(decode, code, cores):
    instruction = next(decode(code))
    candidates = ("cortex-m23", "cortex-m3", "cortex-m4")
    assert {name for name in candidates if CORES[name].architecture.has(instruction)} == cores


def follow(elf, code, core, arguments):
    image = Image(elf)
    processor = Processor(image, CORES[core])
    processor.prepare_call(arguments)
    return processor.run(image.symbols[NAMES[code]] & ~1, {RETURN})


def test_secret_tracking_refuses_an_instruction_that_the_core_lacks(elf):
    with pytest.raises(Stuck, match=r"umull.* is not in ARMv8-M Baseline"):
        follow(elf, PRODUCT, "cortex-m23", [1])


@pytest.mark.parametrize("code", SINGLE_ACCESSES)
def test_secret_tracking_refuses_an_unaligned_access_where_it_faults(elf, code):
    aligned = Image(elf).symbols[NAMES[code]] & ~3
    assert follow(elf, code, "cortex-m4", [aligned + 1]) == RETURN
    assert follow(elf, code, "cortex-m23", [aligned]) == RETURN
    with pytest.raises(Stuck, match="needs an aligned address"):
        follow(elf, code, "cortex-m23", [aligned + 1])
