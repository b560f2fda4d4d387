"""Calling conventions: where a routine finds its operands and leaves its result."""

from collections.abc import Mapping
from dataclasses import dataclass

from opaquegen.codegen.words.contract import Contract


@dataclass(frozen=True)
class InRegisters:
    """The words are in these registers, low word first."""

    registers: tuple[int, ...]


@dataclass(frozen=True)
class Behind:
    """The words are in memory, 4-byte aligned, at the address that this register holds on entry."""

    pointer: int


Place = InRegisters | Behind


@dataclass(frozen=True)
class Convention:
    """A routine returns to lr and restores sp. It may change the flags and any other register."""

    operands: Mapping[str, Place]
    result: Place
    preserved: tuple[int, ...] = ()  # the registers that it must not change after all
    callable_from_c: bool = False
    reserved: tuple[int, ...] = ()  # the registers that it must not use, even if it restores them
    result_may_be_operand: bool = True  # if not, a result in memory overlaps no operand

    def symbol(self, contract: Contract) -> str:
        return f"og_{contract.name}" if self.callable_from_c else f"og_{contract.name}_regs"


def callee_saved(reserved: tuple[int, ...]) -> tuple[int, ...]:
    """The registers that a function which C calls may use only if it restores them."""
    return tuple(register for register in range(4, 12) if register not in reserved)


def aapcs(contract: Contract, reserved: tuple[int, ...] = ()) -> Convention:
    """The convention of the C prototype: `void f(r, a, ...)`, or `uint32_t f(a, ...)`.

    A one-word operand or result is passed by value, any other by address.
    """
    returns_word = contract.result.words == 1
    first = 0 if returns_word else 1
    if first + len(contract.operands) > 4:
        raise ValueError(f"{contract.name} has more arguments than r0-r3 can hold")
    operands: dict[str, Place] = {
        operand.name: InRegisters((register,)) if operand.total_words == 1 else Behind(register)
        for register, operand in enumerate(contract.operands, first)
    }
    result = InRegisters((0,)) if returns_word else Behind(0)
    return Convention(
        operands, result, callee_saved(reserved), callable_from_c=True, reserved=reserved
    )
