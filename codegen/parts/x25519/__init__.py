"""X25519: clamping, the map onto the curve, and the public interface."""

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.library import FormulaGroup
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.parts.x25519 import formulas
from opaquegen.codegen.parts.x25519.self_test import SELF_TEST
from opaquegen.codegen.render import Files
from opaquegen.reference.x25519 import BASE_POINT, A, elligator2


def _files(recipe: Recipe) -> Files:
    paths = (
        "include/opaquegen/x25519.h",
        "src/og_x25519.c",
        "src/og_montgomery.h",
        "src/og_montgomery.c",
    )
    return recipe.render(
        "x25519",
        *paths,
        base_point=BASE_POINT.rstrip(b"\0"),
        curve_a=A,
        powers_in_assembly=recipe.target.prints_formulas(small=False),
    )


def _formulas(_recipe: Recipe) -> list[FormulaGroup]:
    listed = [
        Formula(formulas.ladder_double, "ladder_double"),
        Formula(formulas.ladder_to_u, "ladder_to_u", outputs=["u"], encoded=["u"]),
        Formula(formulas.from_wide, "fe_from_wide"),
        Formula(elligator2, "elligator2", outputs=["u"], encoded=["u"]),
    ]
    summary = "Arithmetic on the u-coordinates of Curve25519."
    return [FormulaGroup("og_montgomery_formulas", summary, P25519, listed)]


PART = Part(
    "x25519",
    _files,
    needs=("field",),
    offers="X25519 (RFC 7748)",
    formulas=_formulas,
    self_test=SELF_TEST,
)
