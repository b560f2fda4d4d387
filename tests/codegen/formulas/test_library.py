"""Every formula of a tree, as compiled, against its own Python."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen import Options
from opaquegen.codegen.arithmetic import linkages
from opaquegen.codegen.parts.x25519 import ladder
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
    recipe = Options(target, profile).recipe
    compiled = (
        Host(host_library(profile)) if recipe.target.runs_on_host else machine(target, profile)
    )
    formulas = [
        f for part in recipe.parts for group in part.formulas(recipe) for f in group.formulas
    ]
    programs = [program for linkage in linkages(recipe) for program in linkage.programs]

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
        linkages.__wrapped__(Options().recipe)
