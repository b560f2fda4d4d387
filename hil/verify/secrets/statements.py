"""The Python statements into which instructions are translated. Registers are global variables."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from opaquegen.hil.verify.secrets.decoding import Instruction
from opaquegen.hil.verify.secrets.memory import SECRET, Stuck

CORE_REGISTERS = (*(f"r{i}" for i in range(13)), "sp", "lr")
FPU_REGISTERS = tuple(f"s{i}" for i in range(32))
FLAGS = ("n", "z", "c", "v", "q", "ge")

_REGISTER_OR_FLAG = re.compile(r"\b(?:[rs]\d+|sp|lr|[nzcvq]|ge)\b")


class Unsupported(Stuck):
    def __init__(self, instruction: Instruction) -> None:
        super().__init__(f"`{instruction}` at {instruction.address:#x} is not supported")


@dataclass
class Statements:
    """One instruction's effect."""

    lines: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)

    def copy(self, target: str, source: str) -> None:
        """An assignment whose source keeps its own secrecy."""
        self.lines.append(f"{target} = {source}")
        self.written.append(target)
        self.read += names_in(source)

    def compute(self, targets: str, expression: str) -> None:
        """An assignment that is secret if anything in the expression is."""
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
    """A test for whether the expression reads a secret; empty if it cannot."""
    # A secret stack pointer stops the run where it is written.
    return " or ".join(f"{name} < 0" for name in names_in(expression) if name != "sp")


def value_of(operand: str, instruction: Instruction) -> str:
    """An expression for a register or an immediate."""
    if operand.startswith("#"):
        return str(int(operand[1:], 0) & 0xFFFF_FFFF)
    if operand == "pc":
        return str(instruction.address + 4)
    if operand not in CORE_REGISTERS:
        raise Unsupported(instruction)
    return operand


def aligned_pc(instruction: Instruction) -> int:
    """The base of a literal's address."""
    return instruction.address + 4 & ~3


def words_of(registers: Iterable[str]) -> list[str]:
    """The 32-bit registers in a list that may hold double-precision ones."""
    words = []
    for name in registers:
        if double := re.fullmatch(r"d(\d+)(?:\[([01])\])?", name):
            lanes = [int(double[2])] if double[2] else [0, 1]
            words += [f"s{2 * int(double[1]) + lane}" for lane in lanes]
        else:
            words.append(name)
    return words
