"""What both curves over 2^255 - 19 use: fixed powers, and the Montgomery ladder.

The field's routines need no part of their own. A tree gets those that its formulas call.
"""

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.library import FormulaGroup, root_power
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts.field import ladder
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference.field import invert


def _files(recipe: Recipe) -> Files:
    return recipe.render("field", "src/og_ladder.h", "src/og_ladder.c")


def _formulas(_recipe: Recipe) -> list[FormulaGroup]:
    powers = [root_power(P25519), Formula(invert, "fe_invert")]
    steps = [Formula(ladder.start, "ladder_start"), Formula(ladder.advance, "ladder_advance")]
    return [
        FormulaGroup("og_power_formulas", "Fixed powers of an element.", P25519, powers, hot=True),
        FormulaGroup("og_ladder_formulas", "The Montgomery ladder.", P25519, steps, hot=True),
    ]


PART = Part("field", _files, formulas=_formulas)
