"""Ristretto255: the C that drives the point formulas, its tables, and the public interface."""

from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.parts.ristretto255.comb import Comb
from opaquegen.codegen.parts.ristretto255.formulas import comb_shape, formula_groups
from opaquegen.codegen.parts.ristretto255.ladder import normalise
from opaquegen.codegen.parts.ristretto255.self_test import SELF_TEST
from opaquegen.codegen.render import Files
from opaquegen.reference import edwards
from opaquegen.reference.ristretto255 import GENERATOR
from opaquegen.reference.scalar import ORDER


def _group_files(recipe: Recipe) -> Files:
    generator = normalise(edwards.completed(GENERATOR.point))
    return recipe.render(
        "ristretto255",
        "include/opaquegen/ristretto255.h",
        "src/og_ristretto255.c",
        "src/og_group.h",
        "src/og_group.c",
        "src/og_group_ladder.c",
        generator={name: int(element) for name, element in vars(generator).items()},
        has_comb=comb_shape(recipe) is not None,
        scalar_bits=ORDER.bit_length(),
        half=pow(2, -1, ORDER),
    )


def _comb_files(recipe: Recipe, shape: Comb) -> Files:
    tables = [
        {name: [int(element) for element in column] for name, column in vars(table).items()}
        for table in shape.fixed_tables(GENERATOR.point)
    ]
    return recipe.render(
        "ristretto255",
        "src/og_comb.c",
        "src/og_base_table.h",
        comb=shape,
        base_tables=tables,
        quarter=pow(4, -1, ORDER),
    )


def _files(recipe: Recipe) -> Files:
    shape = comb_shape(recipe)
    return _group_files(recipe) | (_comb_files(recipe, shape) if shape else {})


PART = Part(
    "ristretto255",
    _files,
    needs=("field", "scalar"),
    offers="The group ristretto255 (RFC 9496) and its scalars",
    formulas=formula_groups,
    self_test=SELF_TEST,
)
