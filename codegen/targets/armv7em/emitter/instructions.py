"""Thumb-2 instructions with their registers: how each is spelled, and how long it is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from opaquegen.codegen.targets.armv7em.convention import LR, PC, SP
from opaquegen.codegen.targets.armv7em.emitter.operations import Kind, immediate
from opaquegen.codegen.words.contract import WORD_MASK

_SPECIAL_NAMES = {SP: "sp", LR: "lr", PC: "pc"}
_OPPOSITES = {"add": "sub", "sub": "add"}
_FIRST_HIGH_REGISTER = 8  # most 16-bit encodings reach only the registers below


@dataclass(frozen=True)
class Instruction:
    mnemonic: str
    operands: tuple[str, ...]
    outputs: tuple[int, ...] = ()  # the core registers that it writes
    inputs: tuple[int, ...] = ()  # and those that it reads, apart from its base
    narrow: bool = False  # whether an assembler encodes it in 16 bits
    kind: Kind = Kind.DATA
    base: int | None = None
    offset: int = 0
    comment: str = ""
    block: str = ""

    def __str__(self) -> str:
        return f"{self.mnemonic} {', '.join(self.operands)}"

    @property
    def size(self) -> int:
        return 2 if self.narrow else 4

    @property
    def words_moved(self) -> int:
        return len(self.outputs if self.kind is Kind.LOAD else self.inputs)

    def described(self, comment: str, block: str = "") -> "Instruction":
        return replace(self, comment=comment, block=block)

    def setting_flags(self) -> "Instruction":
        """This data instruction with an S. Only one that comes out narrow is sure to exist."""
        suffix = ", ".join(self.operands[len(self.outputs) + len(self.inputs) :])
        variant = data(f"{self.mnemonic}s", self.outputs, self.inputs, suffix)
        return variant.described(self.comment, self.block)

    def widened(self) -> "Instruction":
        return replace(self, mnemonic=f"{self.mnemonic}.w", narrow=False)


def register_name(register: int) -> str:
    return _SPECIAL_NAMES.get(register, f"r{register}")


def register_ranges(registers: Iterable[int]) -> str:
    """Spell a set of registers: "r0-r7, r12, lr"."""
    spans = []
    ordered = enumerate(sorted(registers))
    for _, run in groupby(ordered, key=lambda item: (item[1] - item[0], max(item[1], SP - 1))):
        names = [register_name(register) for _, register in run]
        spans += [f"{names[0]}-{names[-1]}"] if len(names) > 2 else names
    return ", ".join(spans)


def _all_low(*registers: int) -> bool:
    return max(registers) < _FIRST_HIGH_REGISTER


def data(
    mnemonic: str, outputs: Sequence[int], inputs: Sequence[int], suffix: str = ""
) -> Instruction:
    """An instruction that computes. `inputs` leaves out those that the outputs overwrite."""
    if mnemonic[:3] in _OPPOSITES and suffix == immediate(WORD_MASK):
        mnemonic, suffix = _OPPOSITES[mnemonic[:3]] + mnemonic[3:], "#1"  # as Clang would make it
    commutes = mnemonic in ("add", "adcs", "ands", "orrs", "eors") and not suffix
    if commutes and inputs[1] == outputs[0]:
        inputs = inputs[::-1]  # assemblers disagree on whether the other order has a short form
    operands = [*map(register_name, [*outputs, *inputs]), *([suffix] if suffix else [])]
    narrow = _has_short_form(mnemonic, outputs[0], inputs, suffix)
    return Instruction(mnemonic, tuple(operands), tuple(outputs), tuple(inputs), narrow)


def _has_short_form(mnemonic: str, output: int, inputs: Sequence[int], suffix: str) -> bool:
    in_place, low = output in inputs[:1], _all_low(output, *inputs)
    if not suffix:
        if mnemonic in ("adcs", "sbcs", "ands", "orrs", "eors"):
            return low and in_place
        return {"mov": True, "add": in_place, "adds": low, "subs": low}.get(mnemonic, False)
    if output == SP:
        limit = 512
    elif not low or not suffix.startswith("#"):
        return False
    elif mnemonic in ("adds", "subs"):
        limit = 256 if in_place else 8
    else:
        limit = {"movs": 256, "lsls": 32, "lsrs": 32, "asrs": 32, "rsbs": 1}.get(mnemonic, 0)
    return limit > 0 and int(suffix[1:], 0) < limit


def fpu_move(register: int, fpu_register: int, *, to_fpu: bool) -> Instruction:
    core, parked = register_name(register), f"s{fpu_register}"
    if to_fpu:
        return Instruction("vmov", (parked, core), inputs=(register,))
    return Instruction("vmov", (core, parked), outputs=(register,))


def _access(
    kind: Kind, mnemonic: str, operands: Sequence[str], registers: Sequence[int], base: int
) -> Instruction:
    moved = tuple(registers)
    outputs, inputs = (moved, ()) if kind is Kind.LOAD else ((), moved)
    return Instruction(mnemonic, tuple(operands), outputs, inputs, kind=kind, base=base)


def transfer(kind: Kind, registers: Sequence[int], base: int, offset: int) -> Instruction:
    """Load or store one register, or two at neighbouring addresses."""
    mnemonic = ("ldr" if kind is Kind.LOAD else "str") + "d" * (len(registers) - 1)
    address = f"[{register_name(base)}, #{offset}]" if offset else f"[{register_name(base)}]"
    reach = 1024 if base == SP else 128 if _all_low(base) else 0
    narrow = len(registers) == 1 and _all_low(*registers) and offset < reach
    operands = [*map(register_name, registers), address]
    return replace(_access(kind, mnemonic, operands, registers, base), narrow=narrow, offset=offset)


def load_multiple(registers: Sequence[int], base: int, *, advances: bool) -> Instruction:
    operands = [register_name(base) + "!" * advances, f"{{{register_ranges(registers)}}}"]
    narrow = _all_low(base, *registers) and (advances or base in registers)
    return replace(_access(Kind.LOAD, "ldm", operands, registers, base), narrow=narrow)


def push(registers: Sequence[int]) -> Instruction:
    instruction = _access(Kind.STORE, "push", [f"{{{register_ranges(registers)}}}"], registers, SP)
    return replace(instruction, narrow=all(_all_low(r) or r == LR for r in registers))


def pop(registers: Sequence[int]) -> Instruction:
    instruction = _access(Kind.LOAD, "pop", [f"{{{register_ranges(registers)}}}"], registers, SP)
    return replace(instruction, narrow=all(_all_low(r) or r == PC for r in registers))


def open_frame(size: int) -> Instruction:
    """Take `size` bytes of stack, and keep the return address in their lowest word."""
    return _access(Kind.STORE, "str", ["lr", f"[sp, #-{size}]!"], [LR], SP)


def close_frame(size: int) -> Instruction:
    """Undo `open_frame`, and return."""
    return _access(Kind.LOAD, "ldr", ["pc", "[sp]", f"#{size}"], [PC], SP)


RETURN = Instruction("bx", ("lr",), outputs=(PC,), narrow=True)
