"""Arithmetic modulo 2^255 - 19: the powers that both curves use.

The field's routines need no part of their own. A tree gets those that its formulas call.
"""

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.library import FormulaGroup, root_power
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.reference.field import invert


def _formulas(_recipe: Recipe) -> list[FormulaGroup]:
    formulas = [root_power(P25519), Formula(invert, "fe_invert")]
    return [FormulaGroup("og_power_formulas", "Fixed powers of a field element.", P25519, formulas)]


PART = Part("field", files=lambda _recipe: {}, formulas=_formulas)
