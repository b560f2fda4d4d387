"""The core registers, which are numbered 0 to 15, and how assembly spells them."""

from collections.abc import Iterable
from itertools import groupby

SP, LR, PC = 13, 14, 15

_SPECIAL_NAMES = {SP: "sp", LR: "lr", PC: "pc"}


def are_low(*registers: int) -> bool:
    """Whether all are among r0-r7, the only registers that most 16-bit encodings can name."""
    return all(register < 8 for register in registers)


def register_name(register: int) -> str:
    return _SPECIAL_NAMES.get(register, f"r{register}")


def register_ranges(registers: Iterable[int]) -> str:
    """Spell a set of registers, with a range for three or more in a row: "r0-r7, r12, lr"."""
    ordered = sorted(registers)
    numbered = [register for register in ordered if register not in _SPECIAL_NAMES]
    spans = []
    for _, run in groupby(enumerate(numbered), key=lambda item: item[1] - item[0]):
        names = [register_name(register) for _, register in run]
        spans += [f"{names[0]}-{names[-1]}"] if len(names) > 2 else names
    return ", ".join([*spans, *map(register_name, ordered[len(numbered) :])])
