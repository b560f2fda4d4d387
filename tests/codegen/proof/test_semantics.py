"""The checker's idea of each instruction, against Unicorn's, through both ways of reading code."""

import random

import pytest

from opaquegen.codegen.proof.case import prove
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.symbolic import Symbolic
from opaquegen.codegen.targets.arm.prover.execution import run
from opaquegen.codegen.targets.arm.prover.listing import AssemblyText
from opaquegen.codegen.targets.arm.prover.state import State
from opaquegen.codegen.targets.armv7em.target import CORTEX_M4
from opaquegen.hil.machine import Machine
from opaquegen.hil.verify.machine_code import MachineCode
from support.builds import toolchain_or_skip

WORD = 2**32
EDGES = [0, 1, 2, 38, 0xFF, 0x100, 0xFFFF, 2**31 - 1, 2**31, WORD - 38, WORD - 2, WORD - 1]
REGISTERS = range(6)
CARRY_BIT, ZERO_BIT = 29, 30

TWO_SOURCES = ["add", "adc", "sub", "sbc", "rsb", "and", "orr", "eor", "bic", "orn"]
LAST_OPERANDS = ["r2", "r1", "#38", "#0x80000000", "r2, lsl #1", "r2, lsr #31", "r2, asr #7"]
SNIPPETS = [
    *(f"{op}{s} r0, r1, {last}" for op in TWO_SOURCES for s in ("", "s") for last in LAST_OPERANDS),
    *(f"{op}s r0, r1" for op in ["adc", "sbc", "and", "orr", "eor", "bic", "mov", "mvn"]),
    *(
        f"{op} r0, {last}"
        for op in ["cmp", "cmn", "tst", "teq", "mov", "mvn"]
        for last in ("r1", "#9")
    ),
    *(
        f"{op}{s} r0, r1, #{amount}"
        for op in ["lsl", "lsr", "asr", "ror"]
        for s in ("", "s")
        for amount in (1, 13, 31)
    ),
    *(
        f"{op} r0, r1, {sources}"
        for op in ["umull", "umlal", "umaal", "smull", "smlal"]
        for sources in ("r2, r3", "r0, r1", "r2, r2")
    ),
    "mul r0, r1, r2",
    "muls r0, r0, r0",
    "uxth r0, r1",
    "uxth r0, r1; lsrs r1, r1, #16; muls r0, r1, r0; lsls r2, r0, #17; lsrs r0, r0, #15",
    "subs r0, r1, r2; sbcs r3, r3; eors r0, r3; subs r0, r0, r3; rsbs r4, r3, #0",
    "push {r1-r3}; add r4, sp, #4; ldm r4, {r0, r4}; add sp, #12",
    "muls r0, r1, r0",
    "mla r0, r1, r2, r3",
    "mls r0, r1, r2, r3",
    "add r0, r1",
    "adds r0, #200",
    "movs r0, #200",
    "mov r0, #-1",
    "rsbs r0, r1, #0",
    "addw r0, r1, #4095",
    "subw r0, r1, #4095",
    "add r0, r1, r2, ror #9",
    "movw r0, #0xbeef; movt r1, #0xfeed",
    "ubfx r0, r1, #3, #27",
    "and r1, r1, #7; ror r0, r2, r1",
    "movw r1, #0x120; ror r0, r2, r1",
    "uadd8 r0, r1, r2; sel r3, r4, r5",
    "usub8 r0, r1, r2; sel r3, r4, r5",
    "sbc r0, r0, r0; and r1, r0, r1; eor r2, r0, r2; bic r3, r3, r0; orr r4, r4, r0",
    "eor r0, r1, r2; eor r3, r0, r1",
    "lsl r0, r1, #3; orr r0, r0, r2, lsr #29",
    "smull r0, r1, r2, r3; smlal r0, r1, r4, r5; asr r2, r1, #30",
    "vmov s3, r1; vmov s4, s3; vmov r0, s4",
    "mov r12, r1; mov r9, r2; mov r10, r3; mov r11, r4; add r0, r12, r9; sub r1, r10, r11; nop",
    "push {r0-r3}; ldrd r5, r4, [sp, #4]; ldr r0, [sp, #12]; add sp, #16",
    "sub sp, #16; strd r2, r1, [sp]; str r3, [sp, #12]; str r0, [sp, #8]; pop {r0-r3}",
    "str r1, [sp, #-8]!; ldr r0, [sp], #8",
    "strd r1, r2, [sp, #-8]!; ldrd r4, r3, [sp], #8",
    "sub sp, #16; mov r8, sp; stm r8!, {r0, r1}; stm r8, {r2, r3}; ldmdb r8, {r4, r5};"
    " ldm r8!, {r0, r1}; ldr r2, [r8, #-12]; add sp, #16",
    "push {r1, r2}; mov r0, sp; ldm r0, {r0, r3}; add sp, #8",
    "push {r4, lr}; mov r4, #3; 1: add r0, r0, r1; subs r4, #1; bne 1b; pop {r4, pc}",
    "ldr r0, =0x12345678",
    "nop; ldr r0, =0x12345678",
    "movw r1, #:lower16:constant; movt r1, #:upper16:constant; ldm r1, {r0, r1}",
]

MACROS = r"""
    .syntax unified
    .thumb
    .macro FUNCTION name
    .balign 4
    .global \name
    .thumb_func
\name:
    .endm
"""
SOURCE = "".join(
    f"FUNCTION snippet{index}\n" + snippet.replace(";", "\n") + "\nbx lr\n.ltorg\n"
    for index, snippet in enumerate(SNIPPETS)
)
SOURCE += ".balign 4\nconstant: .word 0x89abcdef, 7\n"


@pytest.fixture(scope="module")
def emulator(tmp_path_factory):
    source = tmp_path_factory.mktemp("semantics") / "snippets.S"
    source.write_text(MACROS + SOURCE)
    return Machine(toolchain_or_skip(fpu=True).build([source], source.with_suffix(".elf")))


def around(case, number, reach):
    if not reach:
        return Symbolic.of(number)
    return case.unknown("input", max(0, number - reach), min(WORD - 1, number + reach))


def require_admitted(code, name, inputs, carry, after, reach):
    """Raise unless the emulator's outcome is possible in some case, for inputs within `reach`."""

    def claim(case):
        state = State(case, code, fpu=True)
        words = [around(case, number, reach) for number in inputs]
        for register, word in enumerate(words):
            state.set(register, word)
        state.carry = flag = case.unknown("carry", 0, 1) if reach else Symbolic.of(carry)
        run(state, code.address_of(name))
        outcome = [(state.word(r), after[f"r{r}"]) for r in REGISTERS]
        if state.carry is not None:
            outcome.append((state.carry, after["flags"] >> CARRY_BIT & 1))
        if not reach:
            assert all(value.is_constant for value, _ in outcome)
            if state.tested is not None:
                assert (state.tested.low == 0) == after["flags"] >> ZERO_BIT & 1
        for value, number in [*zip(words, inputs, strict=True), (flag, carry), *outcome]:
            case.assume(value, number, number)

    prove(claim)


@pytest.mark.parametrize("reach", [0, 1, 3, 2**20, WORD])
def test_each_instruction_does_what_the_emulator_does(emulator, reach):
    """A reach of 0 computes on constants; the others go through unknowns and carries."""
    readers = AssemblyText([SOURCE]), MachineCode(emulator.image, CORTEX_M4)
    draw = random.Random(reach)
    for index, snippet in enumerate(SNIPPETS):
        if reach > 3 and "sel" in snippet:
            continue  # the bytewise instructions are known on a few values only
        for trial in range(2 if reach else 8):
            inputs = [draw.choice([draw.choice(EDGES), draw.getrandbits(32)]) for _ in REGISTERS]
            carry = draw.getrandbits(1)
            registers = {f"r{r}": inputs[r] for r in REGISTERS} | {"flags": carry << CARRY_BIT}
            after = emulator.call(f"snippet{index}", registers=registers).registers
            try:
                require_admitted(readers[trial % 2], f"snippet{index}", inputs, carry, after, reach)
            except (Unproved, AssertionError) as error:
                pytest.fail(f"{snippet} on {registers}: {error}")
