"""Every formula of a tree, as compiled, against its own Python."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen import Options
from opaquegen.codegen.parts.x25519 import ladder
from opaquegen.codegen.formulas import library
from opaquegen.errors import CheckFailed
from opaquegen.reference.x25519 import Ladder
from support.formulas import Host, assert_agrees, inputs_of

TREES = [
    ("cortex-m4", "fast"),
    ("cortex-m4f", "fast"),
    ("cortex-m4", "small"),
    ("portable", "fast"),
]


@pytest.mark.parametrize(("target", "profile"), TREES)
def test_compiled_formulas_agree_with_their_python(target, profile, machine, host_library):
    options = Options(target, profile)
    compiled = machine(target, profile) if options.assembly else Host(host_library(profile))
    formulas = [formula for group in library.formulas(options).values() for formula in group]
    programs = [program for module in library.modules(options) for program in module.programs]

    for formula, program in zip(formulas, programs, strict=True):

        @settings(max_examples=12)
        @given(st.just(formula), st.just(program), inputs_of(program), st.booleans())
        def check(formula, program, inputs, in_place):
            assert_agrees(compiled, formula.function, program, inputs, in_place)

        check()


def test_a_ladder_step_must_give_the_bound_that_it_takes(monkeypatch):
    def step(p: Ladder, x1):
        return Ladder(p.x2 - x1, p.z2, p.x3, p.z3)

    monkeypatch.setattr(ladder, "step", step)
    with pytest.raises(CheckFailed, match=r"og_ladder_step: p\.x2 must be tight"):
        library.modules.__wrapped__(Options())
