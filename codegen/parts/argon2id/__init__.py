"""Argon2id, and the BLAKE2b inside it."""

from opaquegen.codegen.kernels.argon2 import MIX
from opaquegen.codegen.kernels.sha512 import INITIAL_STATE
from opaquegen.codegen.parts.argon2id.self_test import SELF_TEST
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference import argon2id

# BLAKE2b's SIGMA (RFC 7693, section 2.7), one hex digit for each word. No rule gives these.
_WORD_ORDERS = (
    "0123456789abcdef",
    "ea489fd61c02b753",
    "b8c052fdae367194",
    "7931dcbe265a40f8",
    "905724afe1bc683d",
    "2c6a0b834d75fe19",
    "c51fed4a0763928b",
    "db7ec13950f4862a",
    "6fe9b308c2d714a5",
    "a2847615fb9e3cd0",
)
_ROUNDS = 12


def _compression_in_c(recipe: Recipe) -> Files:
    return recipe.render(
        "argon2id", "src/og_argon2id_compress.c", steps=MIX, quarters=argon2id.QUARTERS
    )


def _files(recipe: Recipe) -> Files:
    orders = (_WORD_ORDERS[round_number % len(_WORD_ORDERS)] for round_number in range(_ROUNDS))
    kernel = recipe.target.kernel_files("argon2", small=recipe.small)
    return (kernel or _compression_in_c(recipe)) | recipe.render(
        "argon2id",
        *("include/opaquegen/argon2id.h", "src/og_argon2id.c"),
        *(
            "src/og_argon2id_memory.h",
            "src/og_argon2id_memory.c",
            "src/og_blake2b.h",
            "src/og_blake2b.c",
        ),
        version=argon2id.VERSION,
        type=argon2id.TYPE,
        slices=argon2id.SLICES,
        salt_size=len(argon2id.STRETCH_SALT),
        quarters=argon2id.QUARTERS,
        initial_state=[f"0x{word:016x}u" for word in INITIAL_STATE],
        word_orders=[[int(digit, 16) for digit in order] for order in orders],
    )


PART = Part(
    "argon2id",
    _files,
    offers="Argon2id (RFC 9106), the key stretching for an OPAQUE client",
    self_test=SELF_TEST,
)
