"""ML-KEM-768 (FIPS 203)."""

from opaquegen.codegen.parts.ml_kem import arithmetic
from opaquegen.codegen.parts.ml_kem.encodings import ENCODINGS, KEY_ENCODING
from opaquegen.codegen.parts.ml_kem.self_test import SELF_TEST
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference import ml_kem


def _files(recipe: Recipe) -> Files:
    products = recipe.target.kernel_files("ml_kem_products", small=recipe.small) or {}
    noise = recipe.target.kernel_files("ml_kem_noise", small=recipe.small) or {}
    c_files = recipe.render(
        "ml_kem",
        *("include/opaquegen/ml_kem.h", "src/og_ml_kem.c"),
        *("src/og_ml_kem_internal.h", "src/og_ml_kem_internal.c"),
        *("src/og_ml_kem_poly.h", "src/og_ml_kem_poly.c", "src/og_ml_kem_encodings.c"),
        *(() if products else ("src/og_ml_kem_products.c",)),
        *(() if noise else ("src/og_ml_kem_noise.c",)),
        ml_kem=ml_kem,
        arithmetic=arithmetic,
        encodings=ENCODINGS,
        key_encoding=KEY_ENCODING,
    )
    return products | noise | c_files


PART = Part(
    "ml_kem",
    _files,
    needs=("keccak",),
    offers="ML-KEM-768 (FIPS 203), a post-quantum key exchange",
    transforms=(arithmetic.NTT, arithmetic.INVERSE_NTT),
    self_test=SELF_TEST,
)
