"""The form that the passes work on: instructions whose registers are not yet chosen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

OVERWRITE_FIRST_SOURCE = {"adcs", "sbcs", "add", "muls", "ands", "orrs", "eors"}
COMMUTATIVE = OVERWRITE_FIRST_SOURCE - {"sbcs"}
READ_CARRY = {"adcs", "sbcs"}
WRITE_CARRY = READ_CARRY | {"adds", "subs", "rsbs", "cmp", "cmn", "lsls", "lsrs", "asrs", "bl"}
_LARGEST_SHORT_IMMEDIATE = 7  # with a larger one, ADDS and SUBS overwrite their source


@dataclass(eq=False)
class Area:
    """Words of the frame: a spilled word, or an operand or the result of a call."""

    words: int = 1
    is_spill: bool = False
    offset: int = 0  # in bytes from sp
    register: int | None = None  # a spilled word waits in this high register instead


@dataclass(frozen=True)
class Address:
    base: Value | Area  # a value is a pointer
    offset: int = 0  # in bytes


@dataclass(eq=False)
class Value:
    """Before spilling, a word that is assigned once. After it, one stay in a low register."""

    name: str
    home: Address | int | None = None
    """Where it is to start with: in memory, or a constant that MOVS can make."""
    register: int | None = None
    """The register that the calling convention gives it."""
    is_pointer: bool = False


@dataclass(eq=False)
class Operation:
    """One instruction. LDR and STR also stand for moves from and to a high register.

    Two mnemonics are made up: "address" points to the frame, and "return" moves a result to r0.
    """

    mnemonic: str
    target: Value | None = None
    sources: tuple[Value, ...] = ()
    immediate: int | None = None
    address: Address | None = None
    comment: str = ""
    block: str = ""
    callee: str = ""
    arguments: tuple[Address, ...] = ()  # what a call finds in r0, r1 and so on

    @property
    def overwrites_source(self) -> bool:
        if self.mnemonic in ("adds", "subs"):
            return (self.immediate or 0) > _LARGEST_SHORT_IMMEDIATE
        return self.mnemonic in OVERWRITE_FIRST_SOURCE and bool(self.sources)

    @property
    def addresses(self) -> tuple[Address, ...]:
        return (self.address,) if self.address else self.arguments

    @property
    def reads(self) -> Iterator[Value]:
        """Its sources and its pointers."""
        yield from self.sources
        yield from (each.base for each in self.addresses if isinstance(each.base, Value))


@dataclass
class Body:
    operations: list[Operation]
    entry: list[Value]
    """The values that arrive in registers."""


def lifetimes(body: Body) -> dict[Value, tuple[int, int]]:
    """After which operations each value holds a register, as the start and end of a range."""
    spans = dict.fromkeys(body.entry, (-1, 0))
    for position, operation in enumerate(body.operations):
        for value in operation.reads:
            spans[value] = spans[value][0], position
        if target := operation.target:
            spans[target] = spans.get(target, (position,))[0], position + 1
    return spans


def carry_is_live(operations: Sequence[Operation]) -> list[bool]:
    """For each operation, whether the carry flag before it is still needed."""
    live, result = False, []
    for operation in reversed(operations):
        live = operation.mnemonic in READ_CARRY or (live and operation.mnemonic not in WRITE_CARRY)
        result.append(live)
    return result[::-1]
