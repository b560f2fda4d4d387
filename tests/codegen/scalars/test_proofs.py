"""Faults in the scalar routines, or in the plan of inversion, are refused."""

from dataclasses import replace
from functools import cache

import pytest

from opaquegen.codegen import Options, arithmetic
from opaquegen.codegen.arithmetic import code_obligations
from opaquegen.codegen.parts.scalar import divsteps, montgomery
from opaquegen.codegen.parts.scalar.inversion_proof import prove_inversion
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.tree import generate, tree_files
from opaquegen.codegen.words.contract import Bound
from opaquegen.errors import CheckFailed
from support.mutants import edited, instructions, with_instructions

REDUCE, SUM, MONTGOMERY = "og_sc_reduce", "og_sc_sum", "og_sc_montgomery"
PRODUCT, QUOTIENT, REMAINDER = BARRETT = "og_sc_product", "og_sc_quotient", "og_sc_remainder"
DIVSTEPS, COMBINE, SHRINK = "og_sc_divsteps", "og_sc_combine", "og_sc_shrink"
LAST = -1

FAULTS = {
    "carry lost once in 2^32": (MONTGOMERY, r"adcs (\w+, \w+, #0)", r"adc \1", 1, "congruent"),
    "wrong inverse of l": (MONTGOMERY, "#0x7e1b", "#0x7e1d", 0, "congruent"),
    "wrong word of l": (REDUCE, "#0x631a", "#0x631b", 0, "congruent"),
    "l always added back": (REDUCE, r"sbc (\w+), (\w+), \2;", r"mvn \1, #0;", 0, "congruent"),
    "carry dropped": (SUM, "adcs", "adds", 2, "not shown equal"),
    "addend misplaced": (PRODUCT, "umaal", "umlal", 9, "not shown equal"),
    "reciprocal too large": (QUOTIENT, "#0x131b", "#0x131f", 0, "below 4l"),
    "reciprocal too small": (QUOTIENT, "#0x131b", "#0x1310", 0, "below 4l"),
    "term of the estimate lost": (QUOTIENT, "umaal [^;]*; ", "", -8, "below 4l"),
    "top of l forgotten": (REMAINDER, "lsl #28", "lsl #27", 0, "congruent"),
    "wrong bit of g": (DIVSTEPS, r"#30;", "#29;", 0, "not shown congruent"),
    "delta never grows": (DIVSTEPS, r"(subs? \w+, \w+), #1;", r"\1, #0;", LAST, "in zeta"),
    "wrong for a large zeta alone": (DIVSTEPS, ", asr #31", ", asr #29", 0, "not shown congruent"),
    "row not doubled": (DIVSTEPS, r"lsls? (\w+, \w+), #1;", r"mov \1;", LAST, "in v"),
    "g not scaled back": (DIVSTEPS, r"#3;", "#2;", LAST, "g keeps stale"),
    "sign not extended": (COMBINE, "asr", "lsr", LAST, "congruent"),
    "wrong scale": (COMBINE, "#30;", "#31;", 3, "congruent"),
    "sign ignored": (SHRINK, r"asrs? (\w+), \w+, #31", r"mov \1, #0", 0, "congruent"),
}
HARMLESS = {
    "factors swapped": (QUOTIENT, r"(umaal \w+, \w+), (\w+), (\w+)", r"\1, \3, \2", 9),
    "a reciprocal that still suffices": (QUOTIENT, "#0x131b", "#0x131a", 0),
    "independent steps swapped": (DIVSTEPS, r"(lsl \w+, \w+, #1; )(mla [^;]*; )", r"\2\1", 0),
    "doubled by adding": (DIVSTEPS, r"lsl (\w+), (\w+), #1;", r"add \1, \2, \2;", 1),
}


cached_tree_files = cache(tree_files)


def options_with(symbol):
    return Options(
        scalar_reduction="barrett" if symbol in BARRETT else "montgomery", only=["ristretto255"]
    )


def files_with(symbol):
    return cached_tree_files(options_with(symbol))


def failure(files, symbol):
    recipe = options_with(symbol).recipe
    scalar_files = {path: text for path, text in files.items() if "scalar" in path}
    obligations = code_obligations(recipe, recipe.target.read_assembly(scalar_files))
    [obligation] = [obligation for obligation in obligations if obligation.symbol == symbol]
    return obligation.failure()


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_refused(name):
    symbol, *edit, reason = FAULTS[name]
    assert reason in (failure(edited(files_with(symbol), symbol, *edit), symbol) or "proved")


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_is_proved(name):
    symbol, *edit = HARMLESS[name]
    assert failure(edited(files_with(symbol), symbol, *edit), symbol) is None


@pytest.mark.parametrize(
    "symbol", [REDUCE, SUM, MONTGOMERY, DIVSTEPS, COMBINE, SHRINK, PRODUCT, REMAINDER]
)
def test_no_arithmetic_instruction_can_be_left_out(symbol, request):
    """Not so in the quotient, whose bound has room for the loss of a term of the lowest column."""
    files = files_with(symbol)
    lines = instructions(files, symbol)
    needed = [i for i, line in enumerate(lines) if not line.startswith(("mov", "ldr", "str"))]
    for index in needed[:: 1 if request.config.getoption("--exhaustive") else len(needed) // 4]:
        without = with_instructions(files, symbol, lines[:index] + lines[index + 1 :])
        assert failure(without, symbol), lines[index]


def test_generation_refuses_a_wrong_word_program(monkeypatch, tmp_path):
    monkeypatch.setattr(montgomery, "TOP_SHIFT", montgomery.TOP_SHIFT - 1)
    monkeypatch.setattr(arithmetic, "routine_groups", arithmetic.routine_groups.__wrapped__)
    options = Options("portable", "small", only=["ristretto255"])
    with pytest.raises(CheckFailed, match="cannot prove og_sc_montgomery"):
        generate(tmp_path, options)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"BATCHES": 19}, "fewer than the assumed bound"),
        ({"BATCH_STEPS": 31}, "whole number of calls"),
        ({"BATCH_STEPS": 33}, "outlasts the low words"),
        ({"BATCH_STEPS": 27, "BATCHES": 22}, "not one word up"),
        ({"FIRST_ZETA": 0}, "delta = 1/2"),
        ({"LOST_BITS": 30}, "is not f\\^2"),
        ({"SWAP": ((0, 2), (-1, 2))}, "may enlarge"),
        ({"SWAP": ((0, 2), (0, 1))}, "common divisor"),
    ],
)
def test_a_wrong_plan_of_inversion_is_refused(monkeypatch, changes, reason):
    contracts = divsteps.combination().contract, divsteps.shrinking().contract
    for name, value in changes.items():
        monkeypatch.setattr(divsteps, name, value)
    with pytest.raises(Unproved, match=reason):
        prove_inversion(*contracts)


def test_the_cofactors_must_stay_within_signed_words():
    shrink = divsteps.shrinking().contract
    weaker = replace(shrink, result=replace(shrink.result, bound=Bound("weaker", 2**255 + 1)))
    with pytest.raises(Unproved, match="may not fit its words"):
        prove_inversion(divsteps.combination().contract, weaker)
