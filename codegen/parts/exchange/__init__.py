"""What the steps of every protocol share: states, draws, tags and received elements."""

from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference.exchange import LONGEST_STRING


def _files(recipe: Recipe) -> Files:
    paths = "src/og_exchange.h", "src/og_exchange.c", "src/og_element.h", "src/og_element.c"
    return recipe.render("exchange", *paths, longest_string=LONGEST_STRING)


PART = Part("exchange", _files, needs=("sha512", "ristretto255"))
