"""SHA-3 and SHAKE (FIPS 202), the hashes of the post-quantum parts."""

from opaquegen.codegen.kernels import keccak
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files

# For each distance: the bits of a word whose index has that distance's bit clear.
_SWAPS = [
    (distance, f"0x{sum(1 << i for i in range(32) if not i & distance):08X}")
    for distance in (8, 4, 2, 1)
]


def _files(recipe: Recipe) -> Files:
    """A target's own permutation keeps the state with `keccak.owed_rotations`. The C has none."""
    kernel = recipe.target.kernel_files("keccak", small=recipe.small)
    owed = [keccak.owed_rotations().of_word[word] for word in keccak.WORDS] if kernel else []
    permutation = kernel or recipe.render("keccak", "src/og_keccak_permute.c", keccak=keccak)
    sponge = recipe.render("keccak", "src/og_keccak.h", "src/og_keccak.c", owed=owed, swaps=_SWAPS)
    return permutation | sponge


PART = Part("keccak", _files)
