"""An ARMv6-M instruction on its way out: its text, its size and its cycles on a Cortex-M0+."""

from collections.abc import Iterable
from dataclasses import dataclass

from opaquegen.codegen.targets.arm.listing import FunctionListing
from opaquegen.codegen.targets.arm.registers import PC, register_name, register_ranges

LOW_REGISTERS = range(8)
LARGEST_IMMEDIATE = 255
WORD_BYTES = 4


@dataclass(frozen=True)
class Instruction:
    mnemonic: str
    operands: tuple[str, ...]
    comment: str = ""
    cycles: int = 1
    """With no wait states and the single-cycle multiplier. A conditional branch counts as taken."""

    @property
    def size(self) -> int:
        """In bytes."""
        return 4 if self.mnemonic == "bl" else 2


Listing = FunctionListing[Instruction]


def data(mnemonic: str, *operands: int | str, comment: str = "") -> Instruction:
    """A one-cycle instruction. A number is a register, and a string is printed as it is."""
    texts = (register_name(each) if isinstance(each, int) else each for each in operands)
    return Instruction(mnemonic, tuple(texts), comment)


def transfer(
    mnemonic: str, register: int, base: int, offset: int, comment: str = ""
) -> Instruction:
    """LDR or STR. The offset is at most 124 bytes from a low register, or 1020 from sp."""
    address = f"[{register_name(base)}, #{offset}]" if offset else f"[{register_name(base)}]"
    return Instruction(mnemonic, (register_name(register), address), comment, cycles=2)


def transfer_many(
    mnemonic: str, base: int, registers: Iterable[int], comment: str = ""
) -> Instruction:
    """LDM or STM. The base moves past the words, unless it is one of the registers loaded."""
    listed = list(registers)
    pointer = register_name(base) + ("" if base in listed else "!")
    return Instruction(mnemonic, (pointer, _braced(listed)), comment, cycles=1 + len(listed))


def on_stack(mnemonic: str, registers: Iterable[int], comment: str = "") -> Instruction:
    """PUSH or POP."""
    listed = list(registers)
    return Instruction(mnemonic, (_braced(listed),), comment, 1 + len(listed) + (PC in listed))


def branch(mnemonic: str, destination: str, comment: str = "") -> Instruction:
    """B, BL or a conditional branch to a label, or BX to a register."""
    return Instruction(mnemonic, (destination,), comment, cycles=3 if mnemonic == "bl" else 2)


def _braced(registers: Iterable[int]) -> str:
    return f"{{{register_ranges(registers)}}}"
