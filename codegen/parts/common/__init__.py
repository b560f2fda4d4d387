"""What every other part builds on: the shared types, the version and the byte helpers."""

from opaquegen import __version__
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files


def _files(recipe: Recipe) -> Files:
    paths = "include/opaquegen/common.h", "src/og_bytes.h", "src/og_bytes.c", "src/og_product.h"
    return recipe.target.prelude() | recipe.render("common", *paths, version=__version__)


PART = Part(
    "common", _files, offers="Status codes, the random source, `og_wipe`, and rules for all calls"
)
