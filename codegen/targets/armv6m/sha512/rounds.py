"""One round. The working variables are on the stack: a to d in four slots, and e to h in four more.

A round makes a new a and a new e, and the others each take the next name. In `small` their values
move up by one slot. In `fast` they stay, and the new a and e take the slots of the old d and h. So
after four rounds every name is back in its first slot, and the loop holds four rounds.
"""

from opaquegen.codegen.kernels.sha512 import BIG_SIGMA0, BIG_SIGMA1
from opaquegen.codegen.targets.arm.registers import SP
from opaquegen.codegen.targets.armv6m.instructions import (
    WORD_BYTES,
    Listing,
    data,
    transfer,
    transfer_many,
)
from opaquegen.codegen.targets.armv6m.sha512.pairs import (
    CURSOR,
    OPERAND,
    SCRATCH,
    TERM,
    TOTAL,
    WORD_SIZE,
    add,
    add_sigma,
    load,
    store,
)

GROUP_SIZE = 4
VARIABLES_SIZE = 2 * GROUP_SIZE * WORD_SIZE
CONSTANT_POINTER = 12


def _offsets(renamed: int) -> dict[str, int]:
    """Where each variable is, after that many rounds that left the values where they were."""
    return {
        name: WORD_SIZE * (first_slot + (position - renamed) % GROUP_SIZE)
        for first_slot, group in ((0, "abcd"), (GROUP_SIZE, "efgh"))
        for position, name in enumerate(group)
    }


def one_round(code: Listing, renamed: int = 0, *, moves_values: bool) -> None:
    """CURSOR points to W[t] and CONSTANT_POINTER to K[t]. Both advance."""
    at = _offsets(renamed)
    after = at if moves_values else _offsets(renamed + 1)
    code.heading("total = W[t] + K[t] + h")
    code.emit(transfer_many("ldm", CURSOR, TOTAL), data("mov", SCRATCH, CONSTANT_POINTER))
    code.emit(transfer_many("ldm", SCRATCH, TERM), data("mov", CONSTANT_POINTER, SCRATCH))
    add(code, TOTAL, TERM)
    load(code, TERM, SP, at["h"])
    add(code, TOTAL, TERM)

    code.comment("total += big_sigma1(e)")
    load(code, OPERAND, SP, at["e"])
    add_sigma(code, BIG_SIGMA1)
    moved = "; h, g, f = g, f, e" * moves_values
    code.comment(f"total += Ch(e, f, g) = ((f ^ g) & e) ^ g{moved}")
    _add_bitwise(code, "efg", "fgh", at, after, is_majority=False)
    code.comment("the new e = d + total")
    load(code, TERM, SP, at["d"])
    add(code, TERM, TOTAL)
    store(code, TERM, SP, after["e"])

    code.comment("total += big_sigma0(a)")
    load(code, OPERAND, SP, at["a"])
    add_sigma(code, BIG_SIGMA0)
    moved = "; d, c, b = c, b, a" * moves_values
    code.comment(f"total += Maj(a, b, c) = ((b ^ c) & (a ^ c)) ^ c{moved}")
    _add_bitwise(code, "abc", "bcd", at, after, is_majority=True)
    code.comment("the new a = total")
    store(code, TOTAL, SP, after["a"])


def _add_bitwise(
    code: Listing,
    names: str,
    next_names: str,
    at: dict[str, int],
    after: dict[str, int],
    *,
    is_majority: bool,
) -> None:
    """TOTAL += Ch or Maj of three variables, a half at a time. The first is in OPERAND.

    A variable whose next name has another slot is stored there while it is in a register.
    """
    for first, second, within in zip(OPERAND, TERM, (0, WORD_BYTES), strict=True):
        third = SCRATCH
        code.emit(transfer("ldr", second, SP, at[names[1]] + within))
        code.emit(transfer("ldr", third, SP, at[names[2]] + within))
        for register, name, renamed in zip((first, second, third), names, next_names, strict=True):
            if after[renamed] != at[name]:
                code.emit(transfer("str", register, SP, after[renamed] + within))
        if is_majority:
            code.emit(data("eors", first, third))
        code.emit(data("eors", second, third), data("ands", second, first))
        code.emit(data("eors", second, third))
    add(code, TOTAL, TERM)
