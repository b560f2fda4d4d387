"""What both curves over 2^255 - 19 use: fixed powers, and the Montgomery ladder.

The field's routines need no part of their own. A tree gets those that its formulas call.
"""

from dataclasses import replace

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.library import FormulaGroup, root_power
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts.field import inversion, ladder
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference.field import invert


def _files(recipe: Recipe) -> Files:
    return recipe.render("field", "src/og_ladder.h", "src/og_ladder.c") | inversion.files(recipe)


def _formulas(recipe: Recipe) -> list[FormulaGroup]:
    inverse = Formula(invert, "fe_invert")
    powers = FormulaGroup(
        "og_power_formulas", "Fixed powers of an element.", P25519, [root_power(P25519)], hot=True
    )
    if inversion.by_divsteps(recipe):
        powers = replace(powers, templated_powers=[(P25519.p - 2, inverse)])
    else:
        powers = replace(powers, formulas=[*powers.formulas, inverse])
    steps = [Formula(ladder.start, "ladder_start"), Formula(ladder.advance, "ladder_advance")]
    return [
        powers,
        FormulaGroup("og_ladder_formulas", "The Montgomery ladder.", P25519, steps, hot=True),
    ]


PART = Part(
    "field",
    _files,
    formulas=_formulas,
    routines=inversion.routines,
    obligations=inversion.obligations,
)
