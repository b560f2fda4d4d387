"""Reads one line of Thumb-2, as the generator prints it or as Capstone does."""

import re
from dataclasses import dataclass
from functools import cache

from opaquegen.codegen.proof.code import ParsedInstruction
from opaquegen.codegen.proof.errors import Unproved

SP, LR, PC = 13, 14, 15
FIRST_FPU_REGISTER = 16
"""s0 to s31 are numbered after the core registers."""

REGISTER_NAMES = [*(f"r{n}" for n in range(13)), "sp", "lr", "pc", *(f"s{n}" for n in range(32))]
_REGISTERS = {name: number for number, name in enumerate(REGISTER_NAMES)}
_REGISTERS |= {"sb": 9, "sl": 10, "fp": 11, "ip": 12, "r13": SP, "r14": LR, "r15": PC}

_ITEM = re.compile(r"\[[^\]]*\]!?|\{[^}]*\}|[^,\s][^,]*")
_SHIFT = re.compile(r"(lsl|lsr|asr|ror) #(\w+)")
_ADDRESS = re.compile(r"\[(\w+)(?:, *#([-\w]+))?\](!?)")


@dataclass(frozen=True)
class Register:
    number: int
    writeback: bool = False


@dataclass(frozen=True)
class Immediate:
    value: int


@dataclass(frozen=True)
class Shift:
    kind: str
    amount: int


@dataclass(frozen=True)
class Address:
    base: int
    offset: int
    writeback: bool


@dataclass(frozen=True)
class RegisterList:
    numbers: tuple[int, ...]


Argument = Register | Immediate | Shift | Address | RegisterList


@cache
def parse(text: str) -> ParsedInstruction:
    """Read an instruction whose labels have been replaced by numbers."""
    mnemonic, _, rest = text.partition(" ")
    try:
        arguments = tuple(_argument(item.strip()) for item in _ITEM.findall(rest))
    except (KeyError, ValueError) as error:
        raise Unproved(f"the checker does not know the operands of `{text}`") from error
    return ParsedInstruction(text, mnemonic.removesuffix(".w").removesuffix(".n"), arguments)


def _argument(item: str) -> Argument:
    if item.startswith("#"):
        return Immediate(int(item[1:], 0))
    if item.startswith("{"):
        return RegisterList(tuple(sorted(n for part in item[1:-1].split(",") for n in _span(part))))
    if shift := _SHIFT.fullmatch(item):
        return Shift(shift[1], int(shift[2], 0))
    if address := _ADDRESS.fullmatch(item):
        return Address(_REGISTERS[address[1]], int(address[2] or "0", 0), bool(address[3]))
    return Register(_REGISTERS[item.removesuffix("!")], item.endswith("!"))


def _span(part: str) -> range:
    first, _, last = part.strip().partition("-")
    return range(_REGISTERS[first], _REGISTERS[last or first] + 1)
