"""The proof of a transform passes the generator's Thumb-2, and fails on code that is wrong."""

import random
import re
from dataclasses import replace

import pytest

from opaquegen.codegen.proof.transforms.integers import (
    Sum,
    Unknown,
    constant,
    shifted_right,
    signed,
    variable,
    weights_of,
)
from opaquegen.codegen.targets.armv7em.target import CORTEX_M4
from support.mutants import edited, instructions, with_instructions
from support.transforms import STRAINED, files_of

WIDE, WIDE_INVERSE, NARROW, NARROW_INVERSE = STRAINED


def failure(transform, files):
    [obligation] = CORTEX_M4.transform_code_obligations(transform, CORTEX_M4.read_assembly(files))
    return obligation.failure()


@pytest.mark.parametrize("transform", STRAINED, ids=lambda transform: transform.name)
def test_generated_code_is_proved(transform):
    assert failure(transform, files_of(transform, CORTEX_M4)) is None


@pytest.mark.parametrize("transform", STRAINED, ids=lambda transform: transform.name)
def test_code_that_lacks_a_reduction_is_not_proved(transform):
    for_small_inputs = replace(transform, input_bound=transform.ring.q)
    assert "may overflow" in failure(transform, files_of(for_small_inputs, CORTEX_M4))


def test_a_result_that_is_too_large_is_not_proved():
    lax = replace(NARROW, output_bound=32767)
    assert "is only known to be from" in failure(NARROW, files_of(lax, CORTEX_M4))


def test_another_scale_is_not_proved():
    files = files_of(replace(NARROW_INVERSE, scale=3), CORTEX_M4)
    assert "f[0] is not shown to be" in failure(NARROW_INVERSE, files)


@pytest.mark.parametrize("transform", [WIDE, NARROW], ids=lambda transform: transform.name)
def test_one_wrong_constant_is_not_proved(transform):
    files, path = files_of(transform, CORTEX_M4), f"src/{transform.symbol}.S"
    last = list(re.finditer(r"\.word (-?\d+)", files[path]))[-1]
    files[path] = files[path][: last.start(1)] + str(-int(last[1])) + files[path][last.end(1) :]
    assert "is not shown to be" in failure(transform, files)


@pytest.mark.parametrize(
    ("transform", "pattern", "replacement", "reason"),
    [
        (NARROW, r"#0x1a02", "#1", "is not shown to be"),  # Plantard's offset, too small
        (NARROW, r"smulwt", "smulwb", "is not shown to be"),
        (NARROW, r"uadd16", "add", "packed coefficients as one number"),
        (WIDE, r"smull", "umull", "does not know"),
        (WIDE, r"cmp r0, (\w+)", r"cmp r1, \1", "flags that are not known"),
        (WIDE, r"ldr (\w+), \[r0\]", r"ldr \1, [r0, #-4]", "byte -4 of f"),
        (WIDE, r"str\S* (\w+), \[sp, #4\]", r"str \1, [sp, #-4]", "nor its own stack frame"),
        (WIDE, r"(add\S* sp, sp, #12)", r"str r0, [sp, #12]; \1", "does not restore r4"),
        (WIDE, r"(add\S* sp, sp, #12)", r"str r0, [sp, #44]; \1", "not return to its caller"),
    ],
)
def test_a_fault_is_named(transform, pattern, replacement, reason):
    files = edited(files_of(transform, CORTEX_M4), transform.symbol, pattern, replacement)
    assert reason in failure(transform, files)


@pytest.mark.slow
@pytest.mark.parametrize("transform", STRAINED, ids=lambda transform: transform.name)
def test_no_arithmetic_instruction_can_be_dropped(transform, request):
    files = files_of(transform, CORTEX_M4)
    lines = instructions(files, transform.symbol)
    places = [at for at, line in enumerate(lines) if re.match(r"sm|mul|u?add|u?sub|pkh", line)]
    places = [at for at in places if "#" not in lines[at] or "pkh" in lines[at]]
    if not request.config.getoption("exhaustive"):
        places = random.Random(0).sample(places, 5)
    for at in places:
        mutant = with_instructions(files, transform.symbol, lines[:at] + lines[at + 1 :])
        assert failure(transform, mutant), lines[at]


@pytest.mark.quick
def test_what_is_deduced_of_a_quotient_holds_for_every_input():
    """Small versions of Plantard's steps, with constants that are mostly wrong for it."""
    q, draw, deduced = 7, random.Random(1), 0
    for _ in range(3000):
        w, offset, bound = draw.randrange(-512, 512), draw.randrange(-8, 40), draw.randrange(1, 9)
        x = variable(Unknown(-bound, bound, {0: 1}))
        half = signed(shifted_right(x.times(constant(w)), 5, q), 5)
        result = shifted_right(half.times(constant(q)).plus(Sum({}, offset)), 5, q)
        (low, high), weights = result.range(), weights_of(result, q)
        deduced += bool(weights)
        for value in range(-bound, bound + 1):
            actual = (((value * w >> 5) + 16) % 32 - 16) * q + offset >> 5
            assert low <= actual <= high
            if weights is not None:
                assert (weights.get(0, 0) * value + weights.get(-1, 0) - actual) % q == 0
    assert deduced > 100
