"""SHA-512, HMAC and HKDF."""

from opaquegen.codegen.kernels.sha512 import (
    BLOCK_SIZE,
    INITIAL_STATE,
    ROUND_CONSTANTS,
    SIGMAS,
    compress,
)
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files, c_halves

_INNER_PAD, _OUTER_PAD = 0x36, 0x5C


def _midstate(byte: int) -> list[str]:
    """The state after a first block that repeats one byte."""
    return c_halves(compress(INITIAL_STATE, bytes([byte]) * BLOCK_SIZE))


def _compression_in_c(recipe: Recipe) -> Files:
    constants = [f"0x{constant:016x}u" for constant in ROUND_CONSTANTS]
    return recipe.render(
        "sha512", "src/og_sha512_compress.c", round_constants=constants, sigmas=SIGMAS
    )


def _files(recipe: Recipe) -> Files:
    kernel = recipe.target.kernel_files("sha512", small=recipe.small)
    return (kernel or _compression_in_c(recipe)) | recipe.render(
        "sha512",
        *("src/og_sha512.h", "src/og_sha512.c", "src/og_hmac.h", "src/og_hmac.c"),
        initial_state=c_halves(INITIAL_STATE),
        zero_block_state=_midstate(0),
        inner_pad=_INNER_PAD,
        outer_pad=_OUTER_PAD,
        empty_key_states=[_midstate(_INNER_PAD), _midstate(_OUTER_PAD)],
    )


PART = Part(
    "sha512",
    _files,
)
