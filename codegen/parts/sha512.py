"""SHA-512, HMAC and HKDF."""

from collections.abc import Iterable

from opaquegen.codegen.kernels.sha512 import (
    BLOCK_SIZE,
    INITIAL_STATE,
    ROUND_CONSTANTS,
    SIGMAS,
    compress,
)
from opaquegen.codegen.options import Options
from opaquegen.codegen.render import render
from opaquegen.codegen.targets.armv7em.sha512 import frame, rolled, unrolled

_INNER_PAD, _OUTER_PAD = 0x36, 0x5C


def _halves(words: Iterable[int]) -> list[str]:
    return [f"0x{half:08x}" for word in words for half in divmod(word, 2**32)]


def _midstate(byte: int) -> list[str]:
    """The state after a first block that repeats one byte."""
    return _halves(compress(INITIAL_STATE, bytes([byte]) * BLOCK_SIZE))


def _compression_in_c(options: Options) -> dict[str, str]:
    constants = [f"0x{constant:016x}u" for constant in ROUND_CONSTANTS]
    return render(options, "src/sha512_compress.c", round_constants=constants, sigmas=SIGMAS)


def _compression_in_assembly(options: Options) -> dict[str, str]:
    if options.small:
        listing, frame_size = rolled.compression(), rolled.FRAME_SIZE
    else:
        listing, frame_size = unrolled.compression(options.fpu), unrolled.FRAME_SIZE
    return render(
        options,
        "src/sha512_compress.S",
        listing=listing,
        stack=frame.SAVED_SIZE + frame_size,
        uses_fpu=options.fpu and not options.small,
        table=frame.CONSTANTS_SYMBOL,
        round_constants=_halves(ROUND_CONSTANTS),
    )


def build(options: Options) -> dict[str, str]:
    compression = _compression_in_assembly if options.assembly else _compression_in_c
    return compression(options) | render(
        options,
        *("src/sha512.h", "src/sha512.c", "src/hmac.h", "src/hmac.c"),
        initial_state=_halves(INITIAL_STATE),
        zero_block_state=_midstate(0),
        inner_pad=_INNER_PAD,
        outer_pad=_OUTER_PAD,
        empty_key_states=[_midstate(_INNER_PAD), _midstate(_OUTER_PAD)],
    )
