"""A Thumb-2 listing that knows each instruction's width, so that it can keep loads aligned."""

from __future__ import annotations

from dataclasses import dataclass

_LOW_REGISTERS = frozenset(f"r{number}" for number in range(8))
_COMMUTATIVE = ("adcs", "ands", "eors")


def _all_low(*registers: str) -> bool:
    return _LOW_REGISTERS.issuperset(registers)


@dataclass
class _Instruction:
    mnemonic: str
    operands: str
    narrow: bool

    def __str__(self) -> str:
        return f"    {self.mnemonic:<7} {self.operands}"


class Listing:
    """Collects the lines of one function, which starts on a word boundary."""

    def __init__(self) -> None:
        self._lines: list[str | _Instruction] = []
        self._narrow_since_aligned: list[_Instruction] = []

    def __str__(self) -> str:
        return "\n".join(map(str, self._lines))

    def heading(self, text: str) -> None:
        self._lines += ["", f"    @ {text}"]

    def comment(self, text: str) -> None:
        self._lines.append(f"    @ {text}")

    def label(self, name: str) -> None:
        self._lines.append(f"{name}:")

    def emit(self, mnemonic: str, *operands: str, narrow: bool = False) -> None:
        """Append an instruction. `narrow` says that an assembler gives it 16 bits."""
        instruction = _Instruction(mnemonic, ", ".join(operands), narrow)
        self._lines.append(instruction)
        if narrow:
            self._narrow_since_aligned.append(instruction)

    def align(self) -> None:
        """Reach a word boundary by widening an earlier instruction: a NOP would cost a cycle."""
        if len(self._narrow_since_aligned) % 2:
            self._narrow_since_aligned[-1].mnemonic += ".w"
        self._narrow_since_aligned.clear()

    def combine(self, mnemonic: str, result: str, left: str, right: str) -> None:
        """ADDS, ADCS, ANDS, BICS or EORS. The last three leave the carry flag alone."""
        if mnemonic in _COMMUTATIVE and result == right:
            left, right = right, left
        narrow = _all_low(result, left, right) and (mnemonic == "adds" or result == left)
        if narrow and mnemonic != "adds":
            self.emit(mnemonic, result, right, narrow=True)
        else:
            self.emit(mnemonic, result, left, right, narrow=narrow)

    def shift_left(self, result: str, source: str, amount: int) -> None:
        """Overwrites the carry flag."""
        self.emit("lsls", result, source, f"#{amount}", narrow=_all_low(result, source))

    def load(self, register: str, base: str, offset: int) -> None:
        """A 32-bit load that straddles two words competes with its own fetch, so none does."""
        narrow = base == "sp" and _all_low(register)
        if not narrow:
            self.align()
        self.emit("ldr", register, f"[{base}, #{offset}]", narrow=narrow)

    def store(self, register: str, base: str, offset: int) -> None:
        narrow = base == "sp" and _all_low(register)
        self.emit("str", register, f"[{base}, #{offset}]", narrow=narrow)
