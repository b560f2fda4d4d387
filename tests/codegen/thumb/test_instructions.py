"""The widths and cycles that the emitter predicts, against real assemblers and the emulator."""

from itertools import product

import pytest
from capstone import CS_ARCH_ARM, CS_MODE_THUMB, Cs

from opaquegen.codegen.targets.arm.listing import Label
from opaquegen.codegen.targets.arm.registers import LR, PC, SP, register_ranges
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.cost import cycles, is_wide_load
from opaquegen.codegen.targets.armv7em.emitter.instructions import Access, Shift, Thumb2Listing
from opaquegen.codegen.targets.armv7em.sha512 import rolled, unrolled
from opaquegen.hil.machine import Machine
from support.builds import toolchain_or_skip

REGISTERS = (0, 7, 8)  # both sides of the limit of 16-bit encodings
NARROW = isa.compute("adds", [0], [0, 1])
WIDE = isa.compute("adds", [8], [8, 1])
WIDE_LOAD = isa.load([8], SP)


def with_and_without_flags(names):
    return [name + flags for name in names.split() for flags in ("", "s")]


def arithmetic():
    for output, x, y in product(REGISTERS, repeat=3):
        for name in with_and_without_flags("add adc sub sbc rsb and bic orr eor lsl lsr asr ror"):
            yield isa.compute(name, [output], [x, y])
        yield isa.compute("mul", [output], [x, y])
        yield isa.compute("eors", [output], [x, y], Shift("ror", 7))
    for output, x in product(REGISTERS, repeat=2):
        for name in [*with_and_without_flags("mov mvn"), "rev"]:
            yield isa.compute(name, [output], [x])
        for name in ("cmp", "tst"):
            yield isa.compute(name, [], [output, x])
        for name, number in product(with_and_without_flags("add sub rsb and"), (0, 7, 8, 255, 256)):
            yield isa.compute(name, [output], [x], number)
        for name, amount in product(with_and_without_flags("lsl lsr asr ror"), (1, 31)):
            yield isa.compute(name, [output], [x], amount)
    for register, number in product(REGISTERS, (0, 255, 256, 1020, 1024)):
        yield from (isa.compute(name, [register], [], number) for name in ("mov", "movs", "movw"))
        yield isa.compute("cmp", [], [register], number)
        yield isa.compute("add", [register], [SP], number)


def memory_accesses():
    offsets = (-4, 0, 2, 124, 128, 1020, 1024)
    for register, base, offset in product(REGISTERS, (1, 9, SP), offsets):
        yield from (isa.load([register], base, offset), isa.store([register], base, offset))
    for registers, base in product(([2, 3], [2, 8]), (1, 9)):
        yield from (isa.load(registers, base, 8), isa.load_and_advance(registers, base, 8))
        for build, advances in product((isa.load_multiple, isa.store_multiple), (False, True)):
            yield build(registers, base, advances=advances)
    yield isa.load_multiple([0, 1], 0)
    for saved in ([4], [4, 8]):
        yield from (isa.push([*saved, LR]), isa.pop([*saved, PC]), isa.pop([*saved, LR]))
    for size in (4, 508, 512):
        yield from (isa.reserve_stack(size), isa.release_stack(size))
    yield from (isa.open_frame(8), isa.close_frame(8), isa.transfer_fpu(Access.LOAD, 4, 0))


def assemble(code, folder, compiler=None):
    """An emulator that holds the listing as the function `subject`."""
    source = folder / "subject.S"
    source.write_text(
        ".syntax unified\n.thumb\n.text\n.balign 4\n.global subject\n.type subject, %function\n"
        f"subject:\n{code}\n.size subject, . - subject\n"
        ".balign 4\nround_constants: .space 640\n"
    )
    toolchain = toolchain_or_skip(compiler, fpu=True)
    return Machine(toolchain.build([source], folder / "subject.elf"))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_assemblers_choose_the_predicted_widths(compiler, tmp_path):
    plain = [isa.branch("ne", "1b", narrow=True), *arithmetic(), *memory_accesses()]
    widened = [instruction.widened() for instruction in plain if instruction.narrow]
    code = Thumb2Listing([Label("1"), *plain, *widened, isa.call("subject"), isa.RETURN])
    machine = assemble(code, tmp_path, compiler)
    encoded = machine.read(machine.address("subject") & ~1, machine.image.sizes["subject"])
    decoded = Cs(CS_ARCH_ARM, CS_MODE_THUMB).disasm(encoded, 0)
    pairs = zip(code.instructions, decoded, strict=True)
    assert [str(ours) for ours, theirs in pairs if ours.size != theirs.size] == []


@pytest.mark.parametrize(
    "generate",
    [rolled.compression, lambda: unrolled.compression(False), lambda: unrolled.compression(True)],
    ids=["rolled", "unrolled", "unrolled-fpu"],
)
def test_the_cost_model_prices_sha512_as_the_emulator_does(generate, tmp_path):
    each_loop_once = [line for line in generate().instructions if line.target is None]
    machine = assemble(Thumb2Listing(each_loop_once), tmp_path)
    measured = machine.call("subject", machine.alloc(64), machine.alloc(128), timed=True).cost
    assert cycles(each_loop_once) == measured.cycles


@pytest.mark.quick
def test_code_that_branches_is_not_priced():
    with pytest.raises(ValueError, match="bl elsewhere"):
        cycles([isa.call("elsewhere"), isa.RETURN])


@pytest.mark.quick
@pytest.mark.parametrize(
    ("lines", "must_align", "sizes"),
    [
        ([NARROW, WIDE], every_instruction, [4, 4]),
        ([NARROW, NARROW, WIDE], every_instruction, [2, 2, 4]),
        ([NARROW, NARROW, NARROW, WIDE], every_instruction, [2, 2, 4, 4]),
        ([NARROW, WIDE], is_wide_load, [2, 4]),
        ([NARROW, WIDE, WIDE_LOAD, NARROW], is_wide_load, [4, 4, 4, 2]),
        ([NARROW, Label("loop"), NARROW], is_wide_load, [2, 2]),
        ([NARROW, Label("loop", aligned=True), NARROW], is_wide_load, [4, 2]),
    ],
)
def test_alignment_widens_only_what_it_must(lines, must_align, sizes):
    assert [instruction.size for instruction in aligned(lines, must_align).instructions] == sizes


@pytest.mark.quick
def test_a_register_list_out_of_order_is_refused():
    with pytest.raises(ValueError, match="r3, r2"):
        isa.store_multiple([3, 2], 0)


@pytest.mark.quick
def test_a_range_never_includes_a_named_register():
    assert register_ranges([LR, 0, 1, 10, 11, 12, SP, PC]) == "r0, r1, r10-r12, sp, lr, pc"
