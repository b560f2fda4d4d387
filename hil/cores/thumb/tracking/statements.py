"""The Python statements into which instructions are translated.

Each register and flag is a global variable. It holds its value if that is public, and a negative
number if it is secret. Whoever runs the statements also supplies these globals, in which `here` is
the address of the instruction:

    memory[address]                     the word at an aligned address
    load(here, address, size)           any other load
    store(here, address, size, value)   any other store
    bad_address(here, address)          reports an address that is secret or misaligned
    leaked(here, what)                  reports a secret operand of a variable-time instruction
    guess(here)                         reports a secret condition, and picks a way to go on
    jump(here, target)                  the address at which an indirect branch continues
    stack_grew(here, sp)                checks a new lowest SP, which is then kept in `lowest`
    calls                               the return addresses, as nested pairs (innermost, rest)

and the functions in `arithmetic.HELPERS`. A branch returns the address to continue at.
"""

import re
from dataclasses import dataclass, field

from opaquegen.hil.cores.thumb.instruction import (
    DecodedInstruction,
    UnsupportedInstruction,
    immediate,
)
from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS

SECRET = -1
"""A value of which no byte is public."""

TEMPORARIES = {"_", "at", "carry", "pc"}
"""The variables that carry nothing from one instruction to the next."""

_REGISTER_OR_FLAG = re.compile(r"\b(?:[rs]\d+|sp|lr|[nzcvq]|ge)\b")


@dataclass
class Statements:
    """The lines of Python for one instruction, and the variables that they write and read."""

    lines: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)

    def copy(self, target: str, source: str) -> None:
        """Add a plain assignment. If only some bytes of `source` are secret, that is kept."""
        self.lines.append(f"{target} = {source}")
        self.written.append(target)
        self.read += names_in(source)

    def compute(self, targets: str, expression: str) -> None:
        """Add an assignment whose results are wholly secret if `expression` reads any secret."""
        names = targets.split(", ")
        self.written += names
        self.read += names_in(expression)
        if test := is_secret(expression):
            self.lines.append(f"if {test}: {' = '.join(names)} = {SECRET}")
            self.lines.append(f"else: {targets} = {expression}")
        else:
            self.lines.append(f"{targets} = {expression}")


def names_in(expression: str) -> list[str]:
    """The registers and flags that an expression reads."""
    return list(dict.fromkeys(_REGISTER_OR_FLAG.findall(expression)))


def is_secret(expression: str) -> str:
    """Python that tests whether the expression reads a secret. Empty if it never can."""
    # SP needs no test, because the run stops as soon as a secret is written to it.
    return " or ".join(f"{name} < 0" for name in names_in(expression) if name != "sp")


def value_of(operand: str, instruction: DecodedInstruction) -> str:
    """An expression for an operand that is a register or an immediate."""
    if operand.startswith("#"):
        return str(immediate(operand) & 0xFFFF_FFFF)
    if operand == "pc":
        return str(instruction.address + 4)
    if operand not in CORE_REGISTERS:
        raise UnsupportedInstruction(instruction)
    return operand
