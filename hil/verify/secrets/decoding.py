"""Splits Thumb-2 machine code into blocks of parsed instructions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from capstone import CS_ARCH_ARM, CS_MODE_MCLASS, CS_MODE_THUMB, Cs

from opaquegen.hil.verify.secrets.memory import Memory, Stuck

# In the order of their encodings, so that flipping the low bit of an index negates a condition.
CONDITIONS = ("eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le")

_ALIASES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}
_OPERAND = re.compile(r"\[[^\]]*\]!?|\{[^}]*\}|[^,\s][^,]*")
_disassembler = Cs(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS)


@dataclass(frozen=True)
class Instruction:
    address: int
    size: int
    mnemonic: str  # without condition, width or data type
    operands: tuple[str, ...]
    condition: str = ""

    @property
    def following(self) -> int:
        return self.address + self.size

    def __str__(self) -> str:
        return f"{self.mnemonic}{self.condition} {', '.join(self.operands)}".strip()


def instructions_from(memory: Memory, address: int) -> Iterator[Instruction]:
    """The instructions from `address` on. IT gives its conditions to those that follow it."""
    conditions: list[str] = []
    while True:
        instruction = _decode(memory, address)
        address = instruction.following
        if conditions:
            yield _inside_it_block(instruction, conditions.pop(0))
        elif re.fullmatch("it[te]*", instruction.mnemonic):
            first = CONDITIONS.index(instruction.operands[0])
            conditions = [CONDITIONS[first ^ (way == "e")] for way in instruction.mnemonic[1:]]
        else:
            yield instruction


def _decode(memory: Memory, address: int) -> Instruction:
    for _, size, name, text in _disassembler.disasm_lite(
        memory.initial_bytes(address, 4), address, count=1
    ):
        text = re.sub(r"\b(sb|sl|fp|ip)\b", lambda alias: _ALIASES[alias[0]], text)
        mnemonic, operands = name.split(".")[0], tuple(_OPERAND.findall(text))
        if mnemonic[0] == "b" and mnemonic[1:] in CONDITIONS:
            return Instruction(address, size, "b", operands, mnemonic[1:])
        return Instruction(address, size, mnemonic, operands)
    raise Stuck(f"there is no Thumb-2 instruction at {address:#x}")


def _inside_it_block(instruction: Instruction, condition: str) -> Instruction:
    # A 16-bit encoding sets the flags only outside an IT block.
    mnemonic = instruction.mnemonic
    if instruction.size == 2:
        mnemonic = mnemonic.removesuffix("s")
    return replace(instruction, mnemonic=mnemonic, condition=condition)
