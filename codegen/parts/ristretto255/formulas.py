"""The point formulas that each profile has."""

from dataclasses import replace

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.library import FormulaGroup
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.parts.ristretto255 import comb, encoding, ladder
from opaquegen.codegen.parts.ristretto255.comb import Comb
from opaquegen.reference import ristretto255

DECODE = Formula(
    encoding.decode, "point_from_field", takes={"s": P25519.canonical}, supplier="point_canonical"
)


def comb_shape(recipe: Recipe) -> Comb | None:
    """`small` uses a comb only for the generator, if at all."""
    if not recipe.small:
        return Comb(teeth=4, base_tables=4)
    return Comb(teeth=4, base_tables=1) if recipe.target.small_keeps_tables else None


def formula_groups(recipe: Recipe) -> list[FormulaGroup]:
    formulas = [
        Formula(encoding.canonical, "point_canonical", encoded=["out"]),
        DECODE,
        Formula(encoding.encode, "point_to_field", outputs=["s"], encoded=["s"]),
        Formula(ristretto255.map_to_point, "point_map"),
        Formula(comb.cache, "point_cache"),
        Formula(comb.add, "point_add"),
        Formula(ladder.normalise, "point_normalise"),
        Formula(ladder.to_u, "point_to_u", outputs=["u"]),
        Formula(ladder.ladder_to_point, "ladder_to_point"),
    ]
    if shape := comb_shape(recipe):
        formulas += [
            Formula(comb.double, "point_double"),
            Formula(comb.add_affine_entry, "comb_add_affine", entries=shape.entries),
        ]
    if shape and not recipe.small:
        formulas += [
            Formula(comb.spread, "comb_spread", outputs=["sum", "difference"]),
            Formula(comb.column, "comb_column", entries=shape.entries),
            Formula(encoding.join_batch, "batch_join"),
            Formula(encoding.leave_batch, "batch_leave", outputs=["s", "rest"], encoded=["s"]),
            replace(
                DECODE,
                function=encoding.decode_and_invert,
                name="point_from_field_inverting",
                outputs=["out", "w_inv"],
            ),
        ]
    summary = "Points of edwards25519, and their ristretto255 encodings."
    return [FormulaGroup("og_point_formulas", summary, P25519, formulas)]
