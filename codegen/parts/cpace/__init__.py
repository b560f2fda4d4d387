"""CPace, on X25519 and on ristretto255."""

from opaquegen.codegen.parts.cpace.self_test import SELF_TEST
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference import cpace


def _files(recipe: Recipe) -> Files:
    return recipe.render("cpace", "include/opaquegen/cpace.h", "src/og_cpace.c", cpace=cpace)


PART = Part(
    "cpace",
    _files,
    needs=("exchange", "x25519"),
    offers="CPace, for pairing by a short code",
    self_test=SELF_TEST,
)
