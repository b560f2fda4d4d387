"""What the instructions that compute do. Each returns whether it knew the form it was given."""

from collections.abc import Callable, Sequence

from opaquegen.codegen.proof import bitwise
from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.symbolic import Symbolic, join
from opaquegen.codegen.targets.arm.prover.memory import Pointer
from opaquegen.codegen.targets.arm.prover.state import State
from opaquegen.codegen.targets.arm.prover.syntax import (
    FIRST_FPU_REGISTER,
    Argument,
    Immediate,
    Register,
    Shift,
)
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK

Arguments = Sequence[Argument]

_SHIFTS = {
    "lsl": bitwise.shift_left,
    "lsr": bitwise.shift_right,
    "asr": bitwise.shift_right_signed,
    "ror": bitwise.rotate_right,
}
_LOGIC: dict[str, Callable[[Case, Symbolic, Symbolic], Symbolic]] = {
    "and": bitwise.bit_and,
    "orr": bitwise.bit_or,
    "eor": bitwise.bit_xor,
    "bic": lambda case, x, y: bitwise.bit_and(case, x, bitwise.bit_not(y)),
    "orn": lambda case, x, y: bitwise.bit_or(case, x, bitwise.bit_not(y)),
}
_SUMS: dict[str, Callable[[State, Symbolic, Symbolic], tuple[Symbolic, Symbolic, Symbolic]]] = {
    "add": lambda state, x, y: (x, y, Symbolic.of(0)),
    "adc": lambda state, x, y: (x, y, state.carry_in()),
    "sub": lambda state, x, y: (x, bitwise.bit_not(y), Symbolic.of(1)),
    "sbc": lambda state, x, y: (x, bitwise.bit_not(y), state.carry_in()),
    "rsb": lambda state, x, y: (y, bitwise.bit_not(x), Symbolic.of(1)),
}
_COMPARISONS = {"cmp": "sub", "cmn": "add", "tst": "and", "teq": "eor"}
_SYNONYMS = {"addw": "add", "subw": "sub", "movw": "mov", "vmov.f32": "vmov"}
_MAY_SET_FLAGS = {*_SHIFTS, *_LOGIC, *_SUMS, "mov", "mvn", "mul"}
_BYTE_SHIFTS = range(0, WORD_BITS, 8)


def compute(state: State, mnemonic: str, arguments: Arguments) -> bool:
    if not arguments or not isinstance(target := arguments[0], Register):
        return False
    if mnemonic in _COMPARISONS:
        return _combine(state, _COMPARISONS[mnemonic], None, arguments, flags=True)
    flags = mnemonic.endswith("s") and mnemonic[:-1] in _MAY_SET_FLAGS
    name = mnemonic[:-1] if flags else _SYNONYMS.get(mnemonic, mnemonic)
    sources = arguments[1:]
    if name in ("mov", "mvn"):
        return _move(state, name, target.number, sources, flags=flags)
    if name in _MAY_SET_FLAGS and len([s for s in sources if not isinstance(s, Shift)]) == 1:
        sources = arguments  # in the short form, the target is the first source too
    if name in _SUMS or name in _LOGIC:
        return _combine(state, name, target.number, sources, flags=flags)
    match name, sources:
        case _, [Register() as source, Immediate(amount)] if name in _SHIFTS:
            return _move(state, "mov", target.number, [source, Shift(name, amount)], flags=flags)
        case "ror", [Register() as source, Register(count)] if not flags:
            rotation = Shift(name, state.case.decide(state.word(count)) % WORD_BITS)
            return _move(state, "mov", target.number, [source, rotation], flags=False)
        case "vmov", [Register(source)] if max(source, target.number) >= FIRST_FPU_REGISTER:
            state.set(target.number, state.get(source))
            return True
        case "umull" | "umlal" | "umaal" | "smull" | "smlal", _:
            return _multiply_long(state, name, arguments)
    if (result := _other(state, name, target.number, sources)) is None:
        return False
    state.set(target.number, result)
    if flags:
        state.tested = result
    return True


def _flexible(state: State, arguments: Arguments, *, sets_carry: bool) -> Symbolic | None:
    """Thumb's last operand: a constant, or a register that may be shifted."""
    match arguments:
        case [Immediate(value)]:
            if sets_carry and not 0 <= value <= 0xFF:
                state.carry = None  # it depends on how the constant was encoded
            return Symbolic.of(value & WORD_MASK)
        case [Register(source)] | [Register(source), Shift(_, 0)]:
            return state.word(source)
        case [Register(source), Shift(kind, amount)] if amount < WORD_BITS:
            word = state.word(source)
            if sets_carry:
                last_out = WORD_BITS - amount if kind == "lsl" else amount - 1
                state.carry = bitwise.bit_field(state.case, word, last_out, 1)
            return _SHIFTS[kind](state.case, word, amount)
    return None


def _move(state: State, name: str, target: int, sources: Arguments, *, flags: bool) -> bool:
    match name, sources:
        case "mov", [Register(source)] if not flags or isinstance(state.get(source), Pointer):
            state.set(target, state.get(source))
            state.tested = None if flags else state.tested
            return True
    if (word := _flexible(state, sources, sets_carry=flags)) is None:
        return False
    word = word if name == "mov" else bitwise.bit_not(word)
    state.set(target, word)
    if flags:
        state.tested = word
    return True


def _combine(
    state: State, name: str, target: int | None, sources: Arguments, *, flags: bool
) -> bool:
    if not sources or not isinstance(first := sources[0], Register):
        return False
    if (y := _flexible(state, sources[1:], sets_carry=flags and name in _LOGIC)) is None:
        return False
    base = state.get(first.number)
    if (
        isinstance(base, Pointer)
        and name in ("add", "sub")
        and y.is_constant
        and target is not None
    ):
        distance = bitwise.signed(state.case, y).low
        state.set(target, base + (distance if name == "add" else -distance))
        if flags:
            state.carry = state.tested = None
        return True
    x = state.word(first.number)
    if name in _LOGIC:
        result = _LOGIC[name](state.case, x, y)
    else:
        result, carry = bitwise.add_with_carry(state.case, *_SUMS[name](state, x, y))
        state.carry = carry if flags else state.carry
    if flags:
        state.tested = result
    if target is not None:
        state.set(target, result)
    return True


def _multiply_long(state: State, name: str, arguments: Arguments) -> bool:
    match arguments:
        case [Register(low), Register(high), Register(first), Register(second)] if low != high:
            x, y = state.word(first), state.word(second)
        case _:
            return False
    addends = [Symbolic.of(0) if name.endswith("mull") else state.word(r) for r in (low, high)]
    if name.startswith("s"):
        words = bitwise.accumulate_signed(state.case, x, y, *addends)
    else:
        addend = addends[0] + addends[1] if name == "umaal" else join(addends)
        words = bitwise.wrap_pair(state.case, state.case.multiply(x, y) + addend)
    state.set(low, words[0])
    state.set(high, words[1])
    return True


def _other(state: State, name: str, target: int, sources: Arguments) -> Symbolic | None:
    case = state.case
    match name, sources:
        case "mul", [Register(x), Register(y)]:
            return bitwise.wrap(case, case.multiply(state.word(x), state.word(y)))
        case "mla" | "mls", [Register(x), Register(y), Register(z)]:
            product = case.multiply(state.word(x), state.word(y))
            return bitwise.wrap(case, state.word(z) + product * (1 if name == "mla" else -1))
        case "uxth", [Register(x)]:
            return bitwise.bit_field(case, state.word(x), 0, 16)
        case "movt", [Immediate(value)]:
            return bitwise.bit_field(case, state.word(target), 0, 16) + (value << 16)
        case "ubfx", [Register(x), Immediate(start), Immediate(width)]:
            fits = start + width <= WORD_BITS
            return bitwise.bit_field(case, state.word(x), start, width) if fits else None
        case "uadd8" | "usub8", [Register(x), Register(y)]:
            return _bytewise(state, 1 if name == "uadd8" else -1, state.word(x), state.word(y))
        case "sel", [Register(x), Register(y)]:
            return _select(state, state.word(x), state.word(y))
    return None


def _bytewise(state: State, sign: int, x: Symbolic, y: Symbolic) -> Symbolic:
    first, second = state.case.decide(x), state.case.decide(y)
    totals = {at: (first >> at & 0xFF) + sign * (second >> at & 0xFF) for at in _BYTE_SHIFTS}
    threshold = 0x100 if sign > 0 else 0
    state.byte_mask = sum(0xFF << at for at, total in totals.items() if total >= threshold)
    return Symbolic.of(sum((total & 0xFF) << at for at, total in totals.items()))


def _select(state: State, x: Symbolic, y: Symbolic) -> Symbolic:
    if state.byte_mask is None:
        raise Unproved(f"{state.case.place} reads the GE flags, which were never set")
    if state.byte_mask in (0, WORD_MASK):
        return x if state.byte_mask else y
    mask = Symbolic.of(state.byte_mask)
    parts = bitwise.bit_and(state.case, x, mask), _LOGIC["bic"](state.case, y, mask)
    return parts[0] + parts[1]
