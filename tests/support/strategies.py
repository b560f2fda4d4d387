"""Operands for the generator's own routines. The other strategies are in `opaquegen.testing`."""

from hypothesis import strategies as st

from opaquegen.reference.field import P
from opaquegen.testing import integers_below


def arguments(contract):
    """Operands by name, each within the bound that a routine's contract sets."""

    def values(operand):
        bound = operand.bound
        numbers = integers_below(bound.limit - bound.minimum, contract.modulus or P)
        numbers = numbers.map(lambda number: number + bound.minimum)
        if operand.entries == 1:
            return numbers
        return st.lists(numbers, min_size=operand.entries, max_size=operand.entries)

    return st.fixed_dictionaries({operand.name: values(operand) for operand in contract.operands})
