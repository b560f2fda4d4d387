"""The point formulas that each profile has."""

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.library import FormulaGroup
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.parts.ristretto255 import comb, encoding
from opaquegen.codegen.parts.ristretto255.comb import Comb
from opaquegen.reference import ristretto255

DECODE = Formula(
    encoding.decode, "point_from_field", takes={"s": P25519.canonical}, supplier="point_canonical"
)


def comb_shape(recipe: Recipe) -> Comb:
    """A variable base's table is on the stack, and each tooth doubles its size."""
    return Comb(teeth=3, base_tables=1) if recipe.small else Comb(teeth=4, base_tables=4)


def formula_groups(recipe: Recipe) -> list[FormulaGroup]:
    entries = comb_shape(recipe).entries
    formulas = [
        Formula(encoding.canonical, "point_canonical", encoded=["out"]),
        DECODE,
        Formula(encoding.encode, "point_to_field", outputs=["s"], encoded=["s"]),
        Formula(ristretto255.map_to_point, "point_map"),
        Formula(comb.double, "point_double"),
        Formula(comb.cache, "point_cache"),
        Formula(comb.add, "point_add"),
        Formula(comb.add_entry, "comb_add", entries=entries),
    ]
    if recipe.small:
        formulas.append(Formula(comb.negate, "point_negate"))
    else:
        formulas += [
            Formula(comb.spread, "comb_spread", outputs=["sum", "difference"]),
            Formula(comb.add_affine_entry, "comb_add_affine", entries=entries),
            Formula(comb.double_thrice, "point_double_thrice"),
            Formula(encoding.join_batch, "batch_join"),
            Formula(encoding.leave_batch, "batch_leave", outputs=["s", "rest"], encoded=["s"]),
        ]
    summary = "Points of edwards25519, and their ristretto255 encodings."
    return [FormulaGroup("og_point_formulas", summary, P25519, formulas)]
