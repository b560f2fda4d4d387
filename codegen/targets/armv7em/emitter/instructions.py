"""Thumb-2 instructions: the one type that every generator emits, and functions that build them.

Each function works out the instruction's spelling and its width. An instruction is "narrow" if the
assembler encodes it in 16 bits, and "wide" if in 32. The generator has to predict that choice,
since it counts cycles and aligns code without running an assembler.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal

from opaquegen.codegen.targets.arm.listing import FunctionListing
from opaquegen.codegen.targets.arm.registers import (
    LR,
    PC,
    SP,
    are_low,
    register_name,
    register_ranges,
)
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK

WORD_BYTES = WORD_BITS // 8

_OPPOSITES = {"add": "sub", "sub": "add"}
_COMMUTATIVE = ("add", "adcs", "ands", "orrs", "eors")
# On registers, these are narrow only if all are low and the result replaces the first input.
_NARROW_IN_PLACE = ("adcs", "sbcs", "ands", "bics", "orrs", "eors", "lsls", "lsrs", "asrs", "rors")
# On low registers and a constant, these are narrow if the constant is below the limit.
_NARROW_CONSTANT_LIMITS = {"movs": 256, "cmp": 256, "lsls": 32, "lsrs": 32, "asrs": 32, "rsbs": 1}


class Access(Enum):
    """What an instruction does with memory."""

    NONE = auto()
    LOAD = auto()
    STORE = auto()


@dataclass(frozen=True)
class Shift:
    """A shift or rotation that an instruction applies to its last input register."""

    mnemonic: str  # "lsl", "lsr", "asr", "ror", or "rrx": right by one, with the carry shifted in
    amount: int

    def __str__(self) -> str:
        return "rrx" if self.mnemonic == "rrx" else f"{self.mnemonic} #{self.amount}"


@dataclass(frozen=True)
class BitField:
    """The bits that UBFX extracts."""

    lowest: int
    count: int

    def __str__(self) -> str:
        return f"#{self.lowest}, #{self.count}"


@dataclass(frozen=True)
class AddressHalf:
    """Sixteen bits of the distance from pc to a symbol, which the linker fills in."""

    half: Literal["lower", "upper"]
    symbol: str
    to_pc: int  # the bytes from this instruction to the pc that the distance will be added to

    def __str__(self) -> str:
        return f"#:{self.half}16:({self.symbol} - (. + {self.to_pc}))"


Suffix = int | Shift | BitField | AddressHalf | None
"""The operand that follows an instruction's registers, if any. An integer is a constant."""


@dataclass(frozen=True)
class Instruction:
    """One instruction. Build it with this module's functions, which keep the fields consistent."""

    mnemonic: str
    operands: tuple[str, ...]  # as they are printed
    outputs: tuple[int, ...] = ()  # the core registers that receive its results
    inputs: tuple[int, ...] = ()  # the core registers that it computes with, or stores
    suffix: Suffix = None
    narrow: bool = False
    access: Access = Access.NONE
    base: int | None = None  # the register that holds the address of a load or store
    offset: int = 0  # from the base, in bytes
    words_moved: int = 0  # to or from memory, or between core and FPU registers
    target: str | None = None  # the label or function that it branches to
    comment: str = ""  # printed beside it
    block: str = ""  # the title of the part of a word program that it was compiled from

    def __str__(self) -> str:
        return f"{self.mnemonic} {', '.join(self.operands)}"

    @property
    def size(self) -> int:
        """In bytes."""
        return 2 if self.narrow else 4

    def described(self, comment: str, block: str = "") -> "Instruction":
        return replace(self, comment=comment, block=block)

    def widened(self) -> "Instruction":
        """The same instruction in a 32-bit encoding."""
        if not self.narrow:
            return self
        return replace(self, mnemonic=self.mnemonic.removesuffix(".n") + ".w", narrow=False)


Thumb2Listing = FunctionListing[Instruction]


# Constants


def spell_number(number: int) -> str:
    """Decimal for small numbers. Larger ones are usually bit patterns, so those are hexadecimal."""
    if number < 1 << 12:
        return str(number)
    return f"{number:#06x}" if number < 1 << 16 else f"{number:#010x}"


def is_immediate(number: int) -> bool:
    """Whether arithmetic and logic instructions can take this constant without a register.

    Thumb-2 encodes one byte shifted left by any amount, or a byte repeated in the pattern
    0x00XY00XY, 0xXY00XY00 or 0xXYXYXYXY.
    """
    low_byte, second_byte = number & 0xFF, number >> 8 & 0xFF
    if number in (low_byte * 0x0001_0001, second_byte * 0x0100_0100, low_byte * 0x0101_0101):
        return True
    return number // (number & -number) <= 0xFF


# Arithmetic and logic


def compute(
    mnemonic: str, outputs: Sequence[int], inputs: Sequence[int], suffix: Suffix = None
) -> Instruction:
    """An instruction on core registers, printed as its outputs, its inputs and then its suffix.

    UMAAL, UMLAL, SMLAL and MOVT also read their outputs. Do not repeat those in `inputs`.
    """
    # GNU's and Clang's assemblers differ on the next two cases, so both are rewritten to a
    # spelling that they encode alike.
    if mnemonic[:3] in _OPPOSITES and suffix == WORD_MASK:
        mnemonic, suffix = _OPPOSITES[mnemonic[:3]] + mnemonic[3:], 1
    if mnemonic in _COMMUTATIVE and suffix is None and inputs[1] == outputs[0]:
        inputs = inputs[::-1]
    operands = [register_name(register) for register in (*outputs, *inputs)]
    if suffix is not None:
        operands.append(f"#{spell_number(suffix)}" if isinstance(suffix, int) else str(suffix))
    narrow = _is_narrow(mnemonic, outputs, inputs, suffix)
    return Instruction(mnemonic, tuple(operands), tuple(outputs), tuple(inputs), suffix, narrow)


def _is_narrow(
    mnemonic: str, outputs: Sequence[int], inputs: Sequence[int], suffix: Suffix
) -> bool:
    low = are_low(*outputs, *inputs)
    in_place = tuple(outputs) == tuple(inputs[:1])
    if suffix is None:
        if mnemonic in _NARROW_IN_PLACE:
            return low and in_place
        if mnemonic in ("adds", "subs", "movs", "mvns", "muls", "tst", "rev"):
            return low
        return mnemonic in ("mov", "cmp") or (mnemonic == "add" and in_place)
    if not isinstance(suffix, int):
        return False
    if SP in inputs and suffix % WORD_BYTES == 0:
        if in_place:
            return mnemonic in ("add", "sub") and suffix < 512
        return mnemonic == "add" and are_low(*outputs) and suffix < 1024
    if mnemonic in ("adds", "subs"):
        return low and suffix < (256 if in_place else 8)
    return low and suffix < _NARROW_CONSTANT_LIMITS.get(mnemonic, 0)


def address_of(register: int, symbol: str) -> list[Instruction]:
    """Put a symbol's address in a register. Keep the three instructions together.

    They read no constant from among the code and hold no absolute address, so they also suit
    execute-only flash and position-independent images. pc reads as four bytes past the ADD.
    """
    return [
        compute("movw", [register], [], AddressHalf("lower", symbol, 12)),
        compute("movt", [register], [], AddressHalf("upper", symbol, 8)),
        Instruction(
            "add", (register_name(register), "pc"), (register,), (register, PC), narrow=True
        ),
    ]


# Loads and stores


def load(registers: Sequence[int], base: int, offset: int = 0) -> Instruction:
    """LDR for one register, or LDRD for two."""
    return transfer(Access.LOAD, registers, base, offset)


def store(registers: Sequence[int], base: int, offset: int = 0) -> Instruction:
    """STR for one register, or STRD for two."""
    return transfer(Access.STORE, registers, base, offset)


def transfer(access: Access, registers: Sequence[int], base: int, offset: int) -> Instruction:
    """`load` or `store`, as `access` says."""
    address = f"[{register_name(base)}, #{offset}]" if offset else f"[{register_name(base)}]"
    reach = 1024 if base == SP else 128 if are_low(base) else 0
    narrow = len(registers) == 1 and are_low(*registers) and offset in range(0, reach, WORD_BYTES)
    return replace(_load_or_store(access, registers, base, address), narrow=narrow, offset=offset)


def load_and_advance(registers: Sequence[int], base: int, distance: int) -> Instruction:
    """Load one or two registers from the address in `base`, then add `distance` to `base`."""
    return _load_or_store(Access.LOAD, registers, base, f"[{register_name(base)}], #{distance}")


def _load_or_store(
    access: Access, registers: Sequence[int], base: int, address: str
) -> Instruction:
    mnemonic = ("ldr" if access is Access.LOAD else "str") + "d" * (len(registers) - 1)
    return _access(access, mnemonic, [*map(register_name, registers), address], registers, base)


def load_multiple(registers: Sequence[int], base: int, *, advances: bool = False) -> Instruction:
    """LDM. With `advances`, it leaves `base` pointing just past the last word."""
    operands = [register_name(base) + "!" * advances, _register_list(registers)]
    narrow = are_low(base, *registers) and (advances or base in registers)
    return replace(_access(Access.LOAD, "ldm", operands, registers, base), narrow=narrow)


def store_multiple(registers: Sequence[int], base: int, *, advances: bool = False) -> Instruction:
    """STM. With `advances`, it leaves `base` pointing just past the last word."""
    operands = [register_name(base) + "!" * advances, _register_list(registers)]
    narrow = are_low(base, *registers) and advances
    return replace(_access(Access.STORE, "stm", operands, registers, base), narrow=narrow)


def _register_list(registers: Sequence[int]) -> str:
    if list(registers) != sorted(set(registers)):
        names = ", ".join(map(register_name, registers))
        raise ValueError(f"the core moves a register list in rising order, but this is {names}")
    return f"{{{register_ranges(registers)}}}"


def _access(
    access: Access, mnemonic: str, operands: Sequence[str], registers: Sequence[int], base: int
) -> Instruction:
    moved = tuple(registers)
    outputs, inputs = (moved, ()) if access is Access.LOAD else ((), moved)
    return Instruction(
        mnemonic, tuple(operands), outputs, inputs, access=access, base=base, words_moved=len(moved)
    )


# The stack frame. Generators move sp only through these functions.


def push(registers: Sequence[int]) -> Instruction:
    instruction = _access(Access.STORE, "push", [_register_list(registers)], registers, SP)
    return replace(instruction, narrow=are_low(*set(registers) - {LR}))


def pop(registers: Sequence[int]) -> Instruction:
    instruction = _access(Access.LOAD, "pop", [_register_list(registers)], registers, SP)
    return replace(instruction, narrow=are_low(*set(registers) - {PC}))


def reserve_stack(size: int) -> Instruction:
    return compute("sub", [SP], [SP], size)


def release_stack(size: int) -> Instruction:
    return compute("add", [SP], [SP], size)


def open_frame(size: int) -> Instruction:
    """Reserve `size` bytes of stack and store lr in their lowest word, in one instruction."""
    return replace(_load_or_store(Access.STORE, [LR], SP, f"[sp, #-{size}]!"), offset=-size)


def close_frame(size: int) -> Instruction:
    """Release what `open_frame` reserved and return, in one instruction."""
    return load_and_advance([PC], SP, size)


# FPU registers, which serve only as storage for integers


def move_to_fpu(registers: Sequence[int], first: int) -> Instruction:
    """Copy one or two core registers to the FPU registers from number `first` upwards."""
    operands = (*_fpu_names(first, len(registers)), *map(register_name, registers))
    return Instruction("vmov", operands, inputs=tuple(registers), words_moved=len(registers))


def move_from_fpu(registers: Sequence[int], first: int) -> Instruction:
    """Fill one or two core registers from the FPU registers from number `first` upwards."""
    operands = (*map(register_name, registers), *_fpu_names(first, len(registers)))
    return Instruction("vmov", operands, outputs=tuple(registers), words_moved=len(registers))


def transfer_fpu(access: Access, count: int, base: int) -> Instruction:
    """Load or store `count` FPU registers, from s0 upwards, at the address in `base`."""
    mnemonic = "vldmia" if access is Access.LOAD else "vstmia"
    operands = register_name(base), f"{{s0-s{count - 1}}}"
    return Instruction(mnemonic, operands, access=access, base=base, words_moved=count)


def _fpu_names(first: int, count: int) -> list[str]:
    return [f"s{number}" for number in range(first, first + count)]


# Branches


def branch(condition: str, label: str, *, narrow: bool = False) -> Instruction:
    """A conditional branch, such as "ne". A narrow one reaches about 256 bytes either way.

    The width is always spelled out. If the label is too far away, the assembler then reports an
    error, instead of widening the branch and shifting the code after it.
    """
    mnemonic = f"b{condition}.{'n' if narrow else 'w'}"
    return Instruction(mnemonic, (label,), narrow=narrow, target=label)


def call(symbol: str) -> Instruction:
    return Instruction("bl", (symbol,), outputs=(LR,), target=symbol)


NOP = Instruction("nop", (), narrow=True)
RETURN = Instruction("bx", ("lr",), outputs=(PC,), narrow=True)
