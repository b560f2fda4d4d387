"""Ristretto255: the C that drives the point formulas, its tables, and the public interface."""

from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.parts.ristretto255.formulas import comb_shape, formula_groups
from opaquegen.codegen.render import Files
from opaquegen.reference.ristretto255 import GENERATOR
from opaquegen.reference.scalar import ORDER


def _files(recipe: Recipe) -> Files:
    shape = comb_shape(recipe)
    tables = [
        {
            coordinate: [int(element) for element in column]
            for coordinate, column in vars(table).items()
            if recipe.small or coordinate != "z2"
        }
        for table in shape.fixed_tables(GENERATOR.point)
    ]
    return recipe.render(
        "ristretto255",
        "include/opaquegen/ristretto255.h",
        "src/og_ristretto255.c",
        "src/og_group.h",
        "src/og_group.c",
        "src/og_comb.c",
        "src/og_base_table.h",
        comb=shape,
        base_tables=tables,
        digit_factor=pow(2 if recipe.small else 4, -1, ORDER),
    )


PART = Part(
    "ristretto255",
    _files,
    needs=("field", "scalar"),
    offers="The group ristretto255 (RFC 9496) and its scalars",
    formulas=formula_groups,
)
