"""The routines of `codegen/kernels/` that this target writes in assembly."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from opaquegen.codegen.kernels.sha256 import ROUND_CONSTANTS as SHA256_CONSTANTS
from opaquegen.codegen.kernels.sha512 import ROUND_CONSTANTS
from opaquegen.codegen.render import c_halves
from opaquegen.codegen.targets.armv7em import chacha20, keccak, ml_kem, ml_kem_noise, sha256
from opaquegen.codegen.targets.armv7em.argon2 import frame as argon2_frame
from opaquegen.codegen.targets.armv7em.argon2 import rolled as argon2_rolled
from opaquegen.codegen.targets.armv7em.argon2 import unrolled as argon2_unrolled
from opaquegen.codegen.targets.armv7em.sha512 import frame as sha512_frame
from opaquegen.codegen.targets.armv7em.sha512 import rolled as sha512_rolled
from opaquegen.codegen.targets.armv7em.sha512 import unrolled as sha512_unrolled


@dataclass(frozen=True)
class Variant:
    """The options that a kernel's code depends on."""

    small: bool
    fpu: bool
    reserved: tuple[int, ...]


@dataclass(frozen=True)
class Kernel:
    path: str
    """Its file in a tree."""

    context: Callable[[Variant], Mapping[str, object]]
    """What that file's template needs."""


def _sha512(variant: Variant) -> dict[str, object]:
    if variant.small:
        listing = sha512_rolled.compression(variant.reserved)
        frame_size = sha512_rolled.FRAME_SIZE
    else:
        listing = sha512_unrolled.compression(variant.fpu, variant.reserved)
        frame_size = sha512_unrolled.frame_size(variant.reserved)
    return {
        "listing": listing,
        "stack": sha512_frame.saved_size(variant.reserved) + frame_size,
        "table": sha512_frame.CONSTANTS_SYMBOL,
        "round_constants": c_halves(ROUND_CONSTANTS),
    }


def _argon2(variant: Variant) -> dict[str, object]:
    return {
        "listing": argon2_rolled.compression() if variant.small else argon2_unrolled.compression(),
        "stack": argon2_frame.STACK,
        "table": argon2_rolled.TABLE_SYMBOL,
        "rows": argon2_rolled.TABLE,
    }


def _chacha20(variant: Variant) -> dict[str, object]:
    return {
        "listing": chacha20.block_function(variant.reserved),
        "stack": chacha20.stack_size(variant.reserved),
    }


def _keccak(variant: Variant) -> dict[str, object]:
    return {
        "listing": keccak.permutation(variant.small, variant.reserved),
        "stack": keccak.stack_size(variant.reserved),
        "table": keccak.CONSTANTS_SYMBOL,
        "constants": keccak.constants(),
    }


def _sha256(_variant: Variant) -> dict[str, object]:
    return {
        "listing": sha256.compression(),
        "stack": sha256.STACK,
        "table": sha256.TABLE_SYMBOL,
        "round_constants": [f"0x{constant:08x}" for constant in SHA256_CONSTANTS],
    }


def _ml_kem_products(variant: Variant) -> dict[str, object]:
    return {"listing": ml_kem.products(variant.small), "stack": ml_kem.STACK}


def _ml_kem_noise(_variant: Variant) -> dict[str, object]:
    return {"listing": ml_kem_noise.binomial(), "stack": ml_kem_noise.STACK}


KERNELS = {
    "sha512": Kernel("src/og_sha512_compress.S", _sha512),
    "sha256": Kernel("src/og_sha256_compress.S", _sha256),
    "argon2": Kernel("src/og_argon2id_compress.S", _argon2),
    "chacha20": Kernel("src/og_chacha20_block.S", _chacha20),
    "keccak": Kernel("src/og_keccak_permute.S", _keccak),
    "ml_kem_products": Kernel("src/og_ml_kem_products.S", _ml_kem_products),
    "ml_kem_noise": Kernel("src/og_ml_kem_noise.S", _ml_kem_noise),
}
