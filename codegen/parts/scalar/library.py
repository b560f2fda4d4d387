"""Which scalar routines a tree has."""

from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.parts.scalar import barrett, divsteps, montgomery, order
from opaquegen.codegen.words.program import Routine

_SMALL_ROWS = 2


def rows_per_call(recipe: Recipe) -> int:
    """How many rows of a product are unrolled. C loops over the rest."""
    return order.WORDS if recipe.target.has_long_multiply and not recipe.small else _SMALL_ROWS


def inverts_by_divsteps(recipe: Recipe) -> bool:
    """If not, it inverts by Fermat's little theorem, which is slower but needs no more routines."""
    return not recipe.small


def scalar_routines(recipe: Recipe) -> list[Routine]:
    rows = rows_per_call(recipe)
    routines = [order.reduction(), order.addition()]
    if recipe.scalar_reduction == "montgomery":
        routines.append(montgomery.multiplication(rows))
    else:
        routines += [barrett.product(rows), barrett.quotient(rows), barrett.remainder(rows)]
    if inverts_by_divsteps(recipe):
        routines += [divsteps.steps(), divsteps.combination(), divsteps.shrinking()]
    return routines
