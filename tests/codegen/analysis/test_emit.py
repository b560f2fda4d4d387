"""A user's formula, written as C and assembly, compiles and agrees with the Python."""

import ctypes
from dataclasses import dataclass, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen import analyze, generate
from opaquegen.codegen.emitted.request import Request
from opaquegen.codegen.formulas.strategy import Strategy
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.errors import UsageError
from opaquegen.hil.machine import Machine
from opaquegen.reference.field import Bit, F, invert, select
from support.builds import toolchain_or_skip
from support.formulas import Host, assert_agrees, inputs_of
from support.host import build_library

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]


@dataclass
class Pair:
    left: F
    right: F


def everything(a, b, c, unused, flip: Bit):
    """Every operation, in more arguments than registers hold. */ #error \\"""
    double = 2 * a + b.square() - 121665 * c
    é = (double * b - 3).negate_if(flip)
    slot = abs(é) + (a**13 - 2**100)
    return select(slot.equals(a) | ~flip, -slot, c), double, (a - b).is_zero() & flip


def shuffle(p: Pair):
    return Pair(p.right, p.left), p.left, p.left, p.left**0


def quotient(a, b):
    return a * invert(b)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (everything, {"canonical": True}),
        (everything, {"placement": "2p"}),
        (everything, {"modulus": 2**127 - 1}),
        (everything, {"modulus": 2**251 - 9}),
        (everything, {"modulus": 2**251 - 9, "folding": "2p"}),
        (everything, {"modulus": 2**256 - 189}),
        (shuffle, {}),
        (quotient, {}),
    ],
)
def test_emitted_code_agrees_with_the_python(formula, options, tmp_path):
    analysis = analyze(formula, **options)
    analysis.emit(tmp_path / "out")
    portable, cortex = tmp_path / "out/portable", tmp_path / "out/cortex-m4"
    library = build_library(sorted(portable.glob("*.c")), tmp_path, flags=STRICT)
    toolchain_or_skip(flags=STRICT).build(sorted(cortex.glob("*.[cS]")), tmp_path / "f.elf", [])
    targets = Host(ctypes.CDLL(str(library))), Machine(tmp_path / "f.elf")
    prefix = Request((Formula(formula),), analysis._field, Strategy()).function_prefix
    program = replace(analysis._program, name=prefix + formula.__name__)

    @settings(max_examples=30)
    @given(inputs_of(program), st.booleans())
    def check(inputs, in_place):
        for target in targets:
            assert_agrees(target, formula, program, inputs, in_place)

    check()


def test_a_name_that_the_field_routines_have_is_refused(tmp_path):
    def fe_mul(a):
        return a * a

    with pytest.raises(UsageError, match="og_fe_mul is taken"):
        analyze(fe_mul).emit(tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_tree_is_never_written_over_a_formula(tmp_path):
    analyze(shuffle).emit(tmp_path)
    with pytest.raises(UsageError, match="describes a formula, not a tree"):
        generate(tmp_path)
