"""The names of the registers and flags, as decoded instructions spell them."""

import re
from collections.abc import Iterable

CORE_REGISTERS = (*(f"r{i}" for i in range(13)), "sp", "lr")
FPU_REGISTERS = tuple(f"s{i}" for i in range(32))
FLAGS = ("n", "z", "c", "v", "q", "ge")

_DOUBLE = re.compile(r"d(\d+)(?:\[([01])\])?")


def as_words(registers: Iterable[str]) -> list[str]:
    """The same registers by their 32-bit names: d1 becomes s2 and s3, and d1[0] becomes s2."""
    words = []
    for name in registers:
        if double := _DOUBLE.fullmatch(name):
            lanes = [int(double[2])] if double[2] else [0, 1]
            words += [f"s{2 * int(double[1]) + lane}" for lane in lanes]
        else:
            words.append(name)
    return words
