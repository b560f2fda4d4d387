"""The convention in which the Cortex-M4's field routines are called."""

from opaquegen.codegen.targets.arm.convention import Behind, Convention, InRegisters, Place, aapcs
from opaquegen.codegen.words.contract import Contract

SECOND_OPERAND = 8  # in the accumulator convention


def fits_accumulator(words: int) -> bool:
    """Whether an element of so many words can stay in registers from one routine to the next."""
    return words <= SECOND_OPERAND


def word_operand(reserved: tuple[int, ...]) -> int:
    """The register of a bit, an index or a factor. Proofs of released trees rely on r9."""
    return 10 if 9 in reserved else 9


def field_convention(contract: Contract, reserved: tuple[int, ...] = ()) -> Convention:
    """The accumulator convention, in which field routines are chained without touching memory.

    The result and the first element are in r0 upwards, another element or a table is behind r8,
    and a word is in `word_operand`. `mul` alone takes both factors from memory, behind r1 and r2.

    The routines for longer elements follow the standard convention instead.
    """
    if not fits_accumulator(contract.operands[0].words):
        return aapcs(contract, reserved)
    result = InRegisters(tuple(range(contract.result.words)))
    if contract.name.endswith("_mul"):
        return Convention({"a": Behind(1), "b": Behind(2)}, result, reserved=reserved)
    operands: dict[str, Place] = {}
    for index, operand in enumerate(contract.operands):
        if operand.total_words == 1:
            operands[operand.name] = InRegisters((word_operand(reserved),))
        elif index == 0 and operand.entries == 1:
            operands[operand.name] = InRegisters(tuple(range(operand.words)))
        else:
            operands[operand.name] = Behind(SECOND_OPERAND)
    return Convention(operands, result, reserved=reserved)
