"""What every other part builds on: the shared types, the version and the byte helpers."""

from opaquegen import __version__
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files


def _files(recipe: Recipe) -> Files:
    sources = (
        "og_bytes.h",
        "og_bytes.c",
        "og_little_endian.h",
        "og_product.h",
        "og_yield.h",
        "og_yield.c",
    )
    paths = "include/opaquegen/common.h", *(f"src/{name}" for name in sources)
    return recipe.target.prelude() | recipe.render("common", *paths, version=__version__)


PART = Part(
    "common", _files, offers="Status codes, the random source, `og_wipe`, and rules for all calls"
)
