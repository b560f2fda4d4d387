"""Every formula of a tree, as compiled, against its own Python."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen import Options
from opaquegen.codegen.arithmetic import linkages
from opaquegen.codegen.parts.ristretto255 import formulas as point_formulas
from opaquegen.errors import CheckFailed
from support.formulas import Host, assert_agrees, inputs_of

TREES = [
    ("cortex-m4", "fast"),
    ("cortex-m4f", "fast"),
    ("cortex-m4", "small"),
    ("cortex-m0", "fast"),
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


def test_a_supplier_must_give_the_bound_that_a_formula_takes(monkeypatch):
    wrong = replace(point_formulas.DECODE, supplier="point_add")
    monkeypatch.setattr(point_formulas, "DECODE", wrong)
    with pytest.raises(CheckFailed, match="og_point_from_field: s must be canonical"):
        linkages.__wrapped__(Options().recipe)
