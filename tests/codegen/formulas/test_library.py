"""Every formula of a tree, as compiled, against its own Python."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen import Options
from opaquegen.codegen.formulas import library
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


def test_the_ladder_step_keeps_the_bound_that_it_takes():
    programs = {p.name: p for module in library.modules(Options()) for p in module.programs}
    step = programs["og_ladder_step"]
    for member, value in step.outputs.items():
        [previous] = step.overwritten_by(member)
        assert value.bound.implies(previous.bound)
