"""SHA-256 (FIPS 180-4), the hash of SLH-DSA."""

from opaquegen.codegen.kernels import sha256
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files


def _files(recipe: Recipe) -> Files:
    kernel = recipe.target.kernel_files("sha256", small=recipe.small)
    compression = kernel or recipe.render("sha256", "src/og_sha256_compress.c", sha256=sha256)
    return compression | recipe.render(
        "sha256", "src/og_sha256.h", "src/og_sha256.c", sha256=sha256
    )


PART = Part("sha256", _files)
