"""An OPAQUE server whose secret keys are held elsewhere, and the functions for that other place."""

from opaquegen.codegen.parts.keyless.self_test import SELF_TEST
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files


def _files(recipe: Recipe) -> Files:
    return recipe.render(
        "keyless", "include/opaquegen/keyless.h", "src/og_keyless.c", "src/og_key_holder.c"
    )


PART = Part(
    "keyless",
    _files,
    needs=("opaque",),
    offers="An OPAQUE server whose keys stay in TrustZone or a secure element",
    self_test=SELF_TEST,
)
