"""OPAQUE's login with ML-KEM-768 mixed into the session key."""

from opaquegen.codegen.parts.opaque_hybrid.self_test import SELF_TEST
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference import opaque_hybrid


def _files(recipe: Recipe) -> Files:
    return recipe.render(
        "opaque_hybrid",
        *("include/opaquegen/opaque_hybrid.h", "src/og_hybrid_shared.h", "src/og_hybrid_shared.c"),
        *("src/og_hybrid_client.c", "src/og_hybrid_server.c"),
        hybrid=opaque_hybrid,
    )


PART = Part(
    "opaque_hybrid",
    _files,
    needs=("opaque", "ml_kem"),
    offers="Experimental: an OPAQUE login whose session key also rests on ML-KEM",
    self_test=SELF_TEST,
)
