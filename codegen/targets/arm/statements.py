"""Reads back a printed line of Arm assembly, as far as the passes over whole files need to."""

import re
from dataclasses import dataclass

from opaquegen.codegen.targets.arm.registers import PC, register_name

FIRST_FPU_REGISTER = 64
"""s0 to s31 are numbered from here, as in Arm's DWARF."""

_NUMBERS = {register_name(number): number for number in range(PC + 1)}
_NUMBERS |= {f"s{number}": FIRST_FPU_REGISTER + number for number in range(32)}
_LINE = re.compile(r"(?:(?P<label>[\w.]+):)?\s*(?:(?P<mnemonic>[a-z][\w.]*)\s*(?P<operands>.*))?")
_NAME = "|".join(_NUMBERS)
_REGISTERS = re.compile(rf"\b({_NAME})(?:-({_NAME}))?\b")
_CONSTANT = re.compile(r"#(-?\d\w*)")
_WRITE_NOTHING = ("str", "stm", "push", "cmp", "cmn", "tst", "teq", "bx", "blx", "cb", "msr", "vst")
_WRITE_TWO = ("ldrd", "umull", "umlal", "umaal", "smull", "smlal")


@dataclass(frozen=True)
class Statement:
    """A line's label and instruction. Either may be empty."""

    label: str
    mnemonic: str  # without .w or .n
    operands: str

    @property
    def registers(self) -> list[int]:
        """Every register that it names, in order, with ranges such as r4-r11 written out."""
        spans = _REGISTERS.findall(self.operands)
        return [n for low, high in spans for n in range(_NUMBERS[low], _NUMBERS[high or low] + 1)]

    @property
    def constant(self) -> int | None:
        found = _CONSTANT.search(self.operands)
        return int(found[1], 0) if found else None

    @property
    def results(self) -> list[int]:
        """The registers that it loads or computes. A base that it advances is not one of them."""
        registers = self.registers
        if self.mnemonic.startswith(_WRITE_NOTHING):
            return []
        if self.mnemonic == "pop":
            return registers
        if self.mnemonic.startswith(("ldm", "vldm")):
            return registers[1:]
        if self.mnemonic == "vmov":
            return registers[: len(registers) // 2] if self.operands[0] != "d" else []
        return registers[: 2 if self.mnemonic in _WRITE_TWO else 1]


def read_statement(line: str) -> Statement:
    """Comments, directives and macros have no mnemonic."""
    found = _LINE.match(line.partition("@")[0].strip())
    assert found  # every part of the pattern is optional
    label, mnemonic, operands = found.groups("")
    return Statement(label, re.sub(r"\.[nw]$", "", mnemonic), operands)
