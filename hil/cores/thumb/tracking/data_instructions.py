"""Translates the instructions that touch only registers and flags."""

from opaquegen.hil.cores.thumb.instruction import (
    DecodedInstruction,
    UnsupportedInstruction,
    immediate,
)
from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FPU_REGISTERS, as_words
from opaquegen.hil.cores.thumb.tracking.arithmetic import (
    LANE_SUMS,
    PRODUCTS,
    Q_FLAGS,
    SHIFTS,
    SUMS,
    VALUES,
)
from opaquegen.hil.cores.thumb.tracking.statements import Statements, value_of

# A comparison is another instruction with its result thrown away.
_COMPARISONS = {"cmp": "subs", "cmn": "adds", "tst": "ands", "teq": "eors"}
# For these, `op a, b` is short for `op a, a, b`.
_SHORT_FORMS = {*SUMS, *SHIFTS, "and", "bic", "orr", "orn", "eor", "mul"}
_MAY_SET_FLAGS = {*_SHORT_FORMS, "mov", "mvn", "rrx"}
_OPERATIONS = {*VALUES, *SUMS, *PRODUCTS, *SHIFTS, *LANE_SUMS, "rrx"}
_WITHOUT_EFFECT = {"nop", "yield", "dmb", "dsb", "isb", "pld"}
# How each flag is taken out of the status register, APSR, and how the flags are put into it.
_APSR_FIELDS = {"n": "{} >> 31", **{f: f"{{}} >> {30 - i} & 1" for i, f in enumerate("zcvq")}}
_APSR = "n << 31 | z << 30 | c << 29 | v << 28 | q << 27 | ge << 16"


def translate_data(instruction: DecodedInstruction) -> Statements:
    out = Statements()
    match instruction.mnemonic, instruction.operands:
        case mnemonic, _ if mnemonic in _WITHOUT_EFFECT:
            pass
        case "vmov", operands:
            _move_words(out, instruction, as_words(operands))
        case "msr", (fields, source) if fields.startswith("apsr"):
            _write_flags(out, fields, source)
        case "mrs", (target, "apsr"):
            out.compute(target, _APSR)
        case ("adr", (target, offset)) | ("addw", (target, "pc", offset)):
            out.copy(target, str(instruction.aligned_pc + immediate(offset)))
        case "subw", (target, "pc", offset):
            out.copy(target, str(instruction.aligned_pc - immediate(offset)))
        case mnemonic, operands if mnemonic in _COMPARISONS:
            _operate(out, instruction, _COMPARISONS[mnemonic], ["_", *operands])
        case mnemonic, operands:
            _operate(out, instruction, mnemonic, list(operands))
    return out


def _move_words(out: Statements, instruction: DecodedInstruction, words: list[str]) -> None:
    if not set(words) <= {*CORE_REGISTERS, *FPU_REGISTERS}:
        raise UnsupportedInstruction(instruction)
    half = len(words) // 2
    for target, source in zip(words[:half], words[half:], strict=True):
        out.copy(target, source)


def _write_flags(out: Statements, fields: str, source: str) -> None:
    if fields != "apsr_g":
        for flag, extraction in _APSR_FIELDS.items():
            out.compute(flag, extraction.format(source))
    if fields.endswith("g"):
        out.compute("ge", f"{source} >> 16 & 15")


def _operate(
    out: Statements, instruction: DecodedInstruction, name: str, operands: list[str]
) -> None:
    sets_flags = name.endswith("s") and name[:-1] in _MAY_SET_FLAGS
    name = name[:-1] if sets_flags else name
    if name not in _OPERATIONS:
        raise UnsupportedInstruction(instruction)
    name, values, carry = _canonical(instruction, name, operands)
    target = values[0]
    if name in Q_FLAGS:
        out.compute("q", Q_FLAGS[name].format(*values))
    if name in SUMS:
        _add(out, name, values, sets_flags)
    elif name in PRODUCTS:
        out.compute(f"{target}, {values[1]}", f"halves({PRODUCTS[name].format(*values)})")
    elif name in LANE_SUMS:
        kind, bits = LANE_SUMS[name]
        addends = ", ".join(SUMS[kind]).format(*values)
        out.compute(f"{target}, ge", f"add_lanes_with_ge({addends}, {bits})")
    elif sets_flags:
        _logical_with_flags(out, target, VALUES[name].format(*values), carry)
    elif name == "mov" and values[1] in CORE_REGISTERS:
        out.copy(target, values[1])
    else:
        out.compute(target, VALUES[name].format(*values))


def _canonical(
    instruction: DecodedInstruction, name: str, operands: list[str]
) -> tuple[str, list[str], str]:
    """Bring the many spellings of an instruction to one form.

    A shift becomes a `mov` of a shifted operand, and a two-operand form gets its third operand.
    Returns the operation, an expression for each operand, and an expression for the carry that
    shifting the last operand gives, which is empty if the carry flag stays as it is.
    """
    modifier = operands.pop().split() if operands[-1].startswith((*SHIFTS, "rrx")) else []
    if name in _SHORT_FORMS and len(operands) == 2:
        operands.insert(0, operands[0])
    if name in SHIFTS:
        name, modifier = "mov", [name, operands.pop()]
    elif name == "rrx":
        name, modifier = "mov", [name]
    values = [operands[0], *(value_of(operand, instruction) for operand in operands[1:])]
    last, carry = values[-1], ""
    if modifier == ["rrx"]:
        values[-1], carry = f"(c << 31 | {last} >> 1)", f"{last} & 1"
    elif modifier:
        kind, amount = modifier[0], value_of(modifier[1], instruction)
        values[-1] = f"shift('{kind}', {last}, {amount})"
        carry = f"shifted_out('{kind}', {last}, {amount}{'' if amount.isdigit() else ', c'})"
    elif operands[-1].startswith("#") and _is_rotated(int(last)):
        carry = str(int(last) >> 31)
    elif name in ("sub", "sbc", "eor") and values[1] == values[2]:
        values[1:] = "0", "0"  # x - x and x ^ x are public even if x is secret
    return name, values, carry


def _is_rotated(constant: int) -> bool:
    """Whether Thumb-2 encodes this constant as a rotated byte, which sets the carry flag."""
    low, second = constant & 0xFF, constant >> 8 & 0xFF
    return constant not in (low, low * 0x0001_0001, second * 0x0100_0100, low * 0x0101_0101)


def _add(out: Statements, name: str, values: list[str], sets_flags: bool) -> None:
    addends = [addend.format(*values) for addend in SUMS[name]]
    if sets_flags:
        out.compute(f"{values[0]}, n, z, c, v", f"add_with_nzcv({', '.join(addends)})")
    else:
        out.compute(values[0], "{} + ({} + {}) & 0xFFFFFFFF".format(*addends))


def _logical_with_flags(out: Statements, target: str, expression: str, carry: str) -> None:
    if carry:
        out.compute("carry", carry)
    out.compute(f"{target}, n, z", f"with_nz({expression})")
    if carry:
        out.copy("c", "carry")
