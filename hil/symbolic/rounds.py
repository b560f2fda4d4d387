"""Proves that compiled rounds give the words that their specification gives. See `sums`."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK
from opaquegen.hil.cores.thumb.tracking.arithmetic import add_with_nzcv, with_nz
from opaquegen.hil.symbolic.contracts import Contract, Subject
from opaquegen.hil.symbolic.machine import Machine
from opaquegen.hil.symbolic.memory import Memory
from opaquegen.hil.symbolic.paths import explore
from opaquegen.hil.symbolic.sums import Sum, Sums, UnspecifiedSum, Word

Layout = Callable[[Sums, Memory], tuple[Sequence[int], Sequence[Word]]]
"""Allocates the operands, and runs the specification on them. It gives the function's arguments,
and the words that the function must leave at the first of those."""


class _UnfollowedFlag:
    """N, Z or V after an instruction on the input. Rounds set these, and never read them."""

    def __lt__(self, _other: object) -> NoReturn:  # each reader of a flag begins with this test
        raise Unproved("it tests a flag that depends on its input")


def prove_rounds(
    layout: Layout, names: Sequence[str], contract: Contract, subject: Subject
) -> None:
    """`names` are those of the specification's 32-bit sums, in order, for a failure's message."""
    machine = Machine(subject.image, subject.core)
    machine.registers.update(add_with_nzcv=_add_with_nzcv, with_nz=_with_nz)
    hooks = subject.replacing({})

    def located(reason: str, place: int | None) -> Unproved:
        return Unproved(reason if place is None else f"{reason}. It misses {names[place]}")

    def run() -> None:
        sums, memory = Sums(), Memory(subject.image)
        arguments, expected = layout(sums, memory)
        sums.is_specifying = False
        try:
            machine.call(subject.address_of(contract.symbol), arguments, memory, hooks)
        except Unproved as error:
            if isinstance(cause := error.__cause__, UnspecifiedSum):
                raise located(str(error), sums.nearest_missed(cause.addends)) from error
            raise
        for index, word in enumerate(expected):
            if not _holds(memory, arguments[0] + 4 * index, word):
                reason = f"word {index} of its result is not shown to be the standard's"
                raise located(reason, sums.nearest_missed({}))

    list(explore(run))
    subject.covered |= machine.take_coverage()


def _holds(memory: Memory, address: int, word: Word) -> bool:
    try:
        return word.is_same(memory[address])
    except TypeError:  # only some of its bytes were written
        return False


def _add_with_nzcv(a: Any, b: Any, carry: Any) -> tuple[Any, ...]:
    if not any(isinstance(each, Word | Sum) for each in (a, b, carry)):
        return add_with_nzcv(a, b, carry)
    total, flag = a + b + carry, _UnfollowedFlag()
    return total & WORD_MASK, flag, flag, total >> WORD_BITS, flag


def _with_nz(value: Any) -> tuple[Any, ...]:
    flag = _UnfollowedFlag()
    return (value, flag, flag) if isinstance(value, Word | Sum) else with_nz(value)
