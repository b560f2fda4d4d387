"""Arithmetic modulo the group order: the routines, and the C that puts them together."""

from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.parts.scalar import divsteps, order
from opaquegen.codegen.parts.scalar.library import (
    inverts_by_divsteps,
    rows_per_call,
    scalar_routines,
)
from opaquegen.codegen.parts.scalar.proofs import inversion_obligations, prover_for
from opaquegen.codegen.render import Files
from opaquegen.codegen.targets.target import RoutineGroup
from opaquegen.reference.scalar import ORDER


def _routines(recipe: Recipe) -> list[RoutineGroup]:
    summary = "Arithmetic modulo the group order l, which og_scalar.h defines."
    return [RoutineGroup("og_scalar_routines", summary, scalar_routines(recipe), prover_for)]


def _operation_files(recipe: Recipe) -> Files:
    return recipe.render(
        "scalar",
        "src/og_scalar.h",
        "src/og_scalar.c",
        top_bit=order.TOP_BIT,
        tail=order.TAIL,
        rows=rows_per_call(recipe),
        radix=pow(2, order.WIDTH, ORDER),
        radix_squared=pow(2, 2 * order.WIDTH, ORDER),
        fermat_exponent=None if inverts_by_divsteps(recipe) else ORDER - 2,
    )


def _inversion_files(recipe: Recipe) -> Files:
    context = divsteps.template_context(divsteps.shrinking().contract, divsteps.first_cofactor())
    path = "src/og_scalar_inversion.c"
    return recipe.render("scalar", path, lost_bits=divsteps.LOST_BITS, **context)


def _files(recipe: Recipe) -> Files:
    files = _operation_files(recipe)
    if inverts_by_divsteps(recipe):
        files |= _inversion_files(recipe)
    return files


PART = Part("scalar", _files, routines=_routines, obligations=inversion_obligations)
