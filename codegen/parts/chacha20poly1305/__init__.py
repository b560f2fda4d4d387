"""ChaCha20-Poly1305 (RFC 8439), the authenticated cipher of the channel."""

from functools import cache

from opaquegen.codegen.kernels import chacha20
from opaquegen.codegen.parts.chacha20poly1305 import poly1305
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.codegen.targets.target import RoutineGroup
from opaquegen.reference.chacha20poly1305 import CLAMP, CONSTANT


@cache
def _poly1305_routines() -> RoutineGroup:
    routines = [poly1305.absorption(), poly1305.reduction(), poly1305.tag()]
    summary = "Poly1305's arithmetic, modulo p = 2^130 - 5."
    return RoutineGroup("og_poly1305_routines", summary, routines)


def _block_function_in_c(recipe: Recipe) -> Files:
    return recipe.render(
        "chacha20poly1305",
        "src/og_chacha20_block.c",
        steps=chacha20.QUARTER_ROUND,
        quarters=chacha20.COLUMNS + chacha20.DIAGONALS,
        double_rounds=chacha20.DOUBLE_ROUNDS,
    )


def _files(recipe: Recipe) -> Files:
    kernel = recipe.target.kernel_files("chacha20", small=recipe.small)
    return (kernel or _block_function_in_c(recipe)) | recipe.render(
        "chacha20poly1305",
        *("src/og_chacha20.h", "src/og_chacha20.c", "src/og_poly1305.h", "src/og_poly1305.c"),
        *("src/og_aead.h", "src/og_aead.c"),
        constant=CONSTANT,
        clamp=CLAMP,
    )


PART = Part("chacha20poly1305", _files, routines=lambda _recipe: [_poly1305_routines()])
