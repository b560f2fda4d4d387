"""Faults planted in generated assembly are refused, each for its reason; harmless edits are not."""

import pytest

from opaquegen.codegen import Options
from opaquegen.codegen.arithmetic import code_obligations
from support.mutants import assembly_files, edited, with_harmless_swap

pytestmark = pytest.mark.quick

MUL, SQR, ADD, SUB = (f"og_fe_{name}_regs" for name in ("mul", "sqr", "add", "sub"))
DECODE, DOUBLE, LADDER = "og_point_from_field", "og_point_double", "og_ladder_advance"
START, LAST = "^", -1

ROUTINE_FAULTS = {
    "dropped carry": (SUB, "sbcs", "subs", 3, "the carry out of"),
    "carry not set": (SUB, "sbcs", "sbc", 3, "not shown congruent"),
    "wrong register": (MUL, r"(umaal \w+, \w+), (\w+), (\w+)", r"\1, \2, \2", 9, "congruent"),
    "wrong word": (MUL, r"\[r2, #4\]", "[r2, #8]", 0, "congruent"),
    "wrong constant": (ADD, "#19", "#38", 0, "congruent"),
    "missing fold": (SUB, r"sub r0, r0, \w+; ", "", LAST, "not shown congruent"),
    "not reduced": ("og_fe_reduce_regs", START, "bx lr; ", 0, "not shown to be canonical"),
    "wrong entry": ("og_fe_lookup8_regs", r"#32\]", "#64]", 0, "not shown equal"),
    "word not tested": ("og_fe_is_zero_regs", r"orrs?(\.w)? [^;]*; ", "", 3, "not shown to be"),
    "unset register": (SUB, START, "mov r0, r12; ", 0, "r12, which was never set"),
    "unset carry": (SUB, "subs", "sbcs", 0, "flag, which was never set"),
    "unset GE": ("og_fe_select_regs", r"u(add|sub)8 [^;]*; ", "", 0, "GE flags"),
    "read past operand": (SUB, START, "ldr r9, [r8, #32]; ", 0, "outside b"),
    "unaligned": (SUB, START, "ldr r9, [r8, #2]; ", 0, "not aligned"),
    "operand changed": (SUB, START, "str r0, [r8]; ", 0, "stores outside"),
    "store below sp": (SUB, START, "str r0, [sp, #-4]; ", 0, "outside the frame"),
    "caller's frame": (SUB, START, "str r0, [sp]; ", 0, "outside the frame"),
    "kept below sp": (SUB, START, "push {r0}; add sp, #4; sub sp, #4; pop {r0}; ", 0, "unset"),
    "sp not restored": (SUB, START, "sub sp, #8; ", 0, "does not restore sp"),
    "return address lost": (SUB, START, "mov lr, r0; ", 0, "no Thumb address"),
    "no return": (SUB, "bx lr; ", "", 0, "past its last instruction"),
    "endless": (SUB, START, "1: b 1b; ", 0, "has not returned"),
    "branch on data": (SUB, START, "1: cmp r0, #7; beq 1b; ", 0, "branches on"),
    "secret address": (SUB, START, "ldr r9, [r0]; ", 0, "no aligned address"),
    "unknown instruction": (SUB, START, "rbit r9, r9; ", 0, "does not know"),
    "unpredictable": (SUB, START, "umull r9, r9, r0, r1; ", 0, "does not know"),
    "hidden code": (SUB, START, ".if 0; ", 0, "does not know `.if 0`"),
    "raw encoding": (SUB, START, ".inst 0x2000; ", 0, "does not know `.inst"),
    "redefinition": (SUB, START, "#define sbcs subs; ", 0, "does not know `#define"),
    "no FPU": (SUB, START, "vmov s0, r0; ", 0, "needs an FPU"),
}
FORMULA_FAULTS = {
    "wrong routine": (DOUBLE, "og_fe_add_regs", "og_fe_sub_regs", 0, "not what double"),
    "operands swapped": (DOUBLE, "sub_tight_regs", "sub_tight_reversed_regs", 0, "not what"),
    "call missing": (DOUBLE, "bl og_fe_sqr_regs; ", "", 0, "not what double"),
    "wrong member": (DOUBLE, r"(add r2, r1, )#32", r"\1#64", 0, "not what double"),
    "half an element": (DOUBLE, r"(add r2, r1, )#32", r"\1#16", 0, "not one whole field element"),
    "store missing": (DOUBLE, r"stm(\.w)? r8, {r0-r7}; ", "", LAST, "not one whole"),
    "wrong factor": (LADDER, "r9, #1;", "r9, #2;", 0, "not what advance"),
    "precondition": (
        DOUBLE,
        "bl og_fe_sqr_regs; ",
        r"\g<0>mov r9, #0; bl og_fe_negate_if_regs; ",
        1,
        "not shown to be tight",
    ),
    "register kept over a call": (
        DOUBLE,
        r"(bl og_fe_sqr_regs; )(add r8[^;]*; )",
        r"\2\1",
        0,
        "stores outside",
    ),
    "output written early": (DOUBLE, r"push [^;]*; ", r"\g<0>str r2, [r0]; ", 0, "same memory"),
    "r4 lost": (DOUBLE, r"pop {r4-r11, pc}", "pop {r3, r5-r11, pc}", 0, "does not restore r4"),
    "comparison unreduced": (DECODE, r"bl og_fe_reduce\w+; ", "", 0, "not shown to be canonical"),
    "sign unreduced": (DECODE, r"bl og_fe_reduce\w+; (and r9)", r"\1", 0, "not what decode"),
    "wrong logic": (DECODE, "orr r9", "and r9", LAST, "returned bit"),
    "wrong flash constant": (
        DECODE,
        r"\(fe_1 ([^;]*; movt[^;]*)\(fe_1 ",
        r"(fe_minus_d \1(fe_minus_d ",
        0,
        "not what",
    ),
    "wrong distance to pc": (DECODE, r"\(\. \+ 12\)", "(. + 8)", 0, "outside its constants"),
    "one turn fewer": ("og_fe_pow_p58", r"r9, #25;", "r9, #24;", 0, "not what pow_p58"),
    "sum without its twice": (DOUBLE, "add_twice_regs", "add_regs", 0, "not what double"),
    "not canonical": ("og_ladder_to_u", r"bl og_fe_reduce\w+; ", "", LAST, "to be canonical"),
    "wrapper redirected": ("og_fe_sub", "og_fe_sub_regs", "og_fe_add_regs", 0, "is not what"),
}
HARMLESS = {
    "factors swapped": (MUL, r"(umaal \w+, \w+), (\w+), (\w+)", r"\1, \3, \2", 9),
    "nothing done": (SQR, START, "nop; push {r0}; mov r0, #1; pop {r0}; ", 0),
    "pointers swapped": (LADDER, r"add r1(, sp[^;]*; )add r2", r"add r2\1add r1", 0),
    "general variant": (DOUBLE, "sub_tight_regs", "sub_regs", 0),
    "extra reduction": (DOUBLE, "bl og_fe_sqr_regs; ", r"\g<0>bl og_fe_reduce_regs; ", 0),
}


@pytest.fixture(scope="module")
def files(tree):
    return assembly_files(tree())


def failure(files, symbol, fpu=False):
    recipe = Options("cortex-m4f" if fpu else "cortex-m4").recipe
    obligations = code_obligations(recipe, recipe.target.read_assembly(files))
    [obligation] = [obligation for obligation in obligations if obligation.symbol == symbol]
    return obligation.failure()


@pytest.mark.parametrize("name", ROUTINE_FAULTS | FORMULA_FAULTS)
def test_a_fault_is_refused(files, name):
    *edit, reason = (ROUTINE_FAULTS | FORMULA_FAULTS)[name]
    assert reason in (failure(edited(files, *edit), edit[0]) or "proved")


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_is_proved(files, name):
    assert failure(edited(files, *HARMLESS[name]), HARMLESS[name][0]) is None


def test_independent_instructions_may_be_swapped(files):
    assert failure(with_harmless_swap(files, MUL), MUL) is None


def test_a_wrong_word_in_a_constant_is_refused(files):
    path = "src/og_point_formulas.S"
    assert "0xeca6874a" in files[path]
    changed = files | {path: files[path].replace("0xeca6874a", "0xeca6874b")}
    assert "not what decode" in failure(changed, DECODE)


@pytest.mark.parametrize(("register", "reason"), [("s15", "proved"), ("s16", "restore s16")])
def test_only_the_callers_fpu_registers_may_be_used(files, register, reason):
    parked = edited(files, SUB, START, f"vmov {register}, r0; mov r0, #0; vmov r0, {register}; ")
    assert reason in (failure(parked, SUB, fpu=True) or "proved")
