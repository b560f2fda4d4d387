"""Generates SHA-512's compression function for ARMv6-M, in a small form and a fast one.

Names follow FIPS 180-4: a to h are the working variables, W is the message schedule, K holds the
round constants, and t counts the rounds. A "word" here has 64 bits.
"""

from opaquegen.codegen.kernels.sha512 import ROUND_CONSTANTS
from opaquegen.codegen.render import Files, c_halves
from opaquegen.codegen.targets.armv6m.sha512.function import STACK_SIZE, compression
from opaquegen.codegen.targets.target import Target


def compression_files(target: Target, *, small: bool) -> Files:
    """The assembly, and the C function that hands it the round constants."""
    return target.render(
        *("src/og_sha512_compress.c", "src/og_sha512_rounds.S"),
        listing=compression(small=small),
        stack=STACK_SIZE,
        round_constants=c_halves(ROUND_CONSTANTS),
    )
