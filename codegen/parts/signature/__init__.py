"""Streaming verification of ML-DSA (FIPS 204) and SLH-DSA (FIPS 205) signatures."""

from itertools import accumulate

from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.parts.signature import ml_dsa as lattice
from opaquegen.codegen.parts.signature.self_test import SELF_TEST
from opaquegen.codegen.render import Files, render_template
from opaquegen.reference import ml_dsa, slh_dsa
from opaquegen.reference.signature import LONGEST_CONTEXT


def _field_ends(parameters: slh_dsa.Parameters) -> list[int]:
    """The bit of SLH-DSA's digest at which each of its fields ends."""
    return list(accumulate((bits + 7) // 8 * 8 for bits in parameters.digest_fields))


def _files(recipe: Recipe) -> Files:
    # The same multiplication as in the transforms' C, for the products between them.
    multiply = render_template("transforms/montgomery32.c", multiplier=lattice.MULTIPLIER)
    return {"src/og_ml_dsa_multiply.h": multiply} | recipe.render(
        "signature",
        *("include/opaquegen/signature.h", "src/og_source.h", "src/og_source.c"),
        *("src/og_ml_dsa.h", "src/og_ml_dsa.c", "src/og_ml_dsa_polynomials.c", "src/og_slh_dsa.c"),
        ml_dsa=ml_dsa,
        slh_dsa=slh_dsa,
        lattice=lattice,
        field_ends=_field_ends,
        longest_context=LONGEST_CONTEXT,
    )


PART = Part(
    "signature",
    _files,
    needs=("keccak", "sha256"),
    offers="Post-quantum signatures, checked as they stream in: ML-DSA and SLH-DSA",
    self_test=SELF_TEST,
    transforms=(lattice.NTT, lattice.INVERSE_NTT),
)
