"""Translates the instructions that touch only registers and flags."""

from opaquegen.hil.verify.secrets.arithmetic import PRODUCTS, SHIFTS, SMLABB_OVERFLOW, SUMS, VALUES
from opaquegen.hil.verify.secrets.decoding import Instruction
from opaquegen.hil.verify.secrets.statements import (
    CORE_REGISTERS,
    FPU_REGISTERS,
    Statements,
    Unsupported,
    aligned_pc,
    is_secret,
    value_of,
    words_of,
)

_COMPARISONS = {"cmp": "subs", "cmn": "adds", "tst": "ands", "teq": "eors"}
_SHORT_FORMS = {*SUMS, *SHIFTS, "and", "bic", "orr", "orn", "eor", "mul"}  # `op a, b` is a op= b
_MAY_SET_FLAGS = {*_SHORT_FORMS, "mov", "mvn", "rrx"}
_OPERATIONS = {*VALUES, *SUMS, *PRODUCTS, *SHIFTS, "rrx", "uadd8", "usub8"}
_WITHOUT_EFFECT = {"nop", "yield", "dmb", "dsb", "isb", "pld"}
_APSR_FIELDS = {"n": "{} >> 31", **{f: f"{{}} >> {30 - i} & 1" for i, f in enumerate("zcvq")}}
_APSR = "n << 31 | z << 30 | c << 29 | v << 28 | q << 27 | ge << 16"


def translate_data(instruction: Instruction) -> Statements:
    out = Statements()
    match instruction.mnemonic, instruction.operands:
        case mnemonic, _ if mnemonic in _WITHOUT_EFFECT:
            pass
        case "vmov", operands:
            _move_words(out, instruction, words_of(operands))
        case "msr", (fields, source) if fields.startswith("apsr"):
            _write_flags(out, fields, source)
        case "mrs", (target, "apsr"):
            out.compute(target, _APSR)
        case ("adr", (target, offset)) | ("addw", (target, "pc", offset)):
            out.copy(target, str(aligned_pc(instruction) + int(offset[1:], 0)))
        case "subw", (target, "pc", offset):
            out.copy(target, str(aligned_pc(instruction) - int(offset[1:], 0)))
        case mnemonic, operands if mnemonic in _COMPARISONS:
            _operate(out, instruction, _COMPARISONS[mnemonic], ["_", *operands])
        case mnemonic, operands:
            _operate(out, instruction, mnemonic, list(operands))
    return out


def _move_words(out: Statements, instruction: Instruction, words: list[str]) -> None:
    if not set(words) <= {*CORE_REGISTERS, *FPU_REGISTERS}:
        raise Unsupported(instruction)
    half = len(words) // 2
    for target, source in zip(words[:half], words[half:], strict=True):
        out.copy(target, source)


def _write_flags(out: Statements, fields: str, source: str) -> None:
    if fields != "apsr_g":
        for flag, extraction in _APSR_FIELDS.items():
            out.compute(flag, extraction.format(source))
    if fields.endswith("g"):
        out.compute("ge", f"{source} >> 16 & 15")


def _operate(out: Statements, instruction: Instruction, name: str, operands: list[str]) -> None:
    sets_flags = name.endswith("s") and name[:-1] in _MAY_SET_FLAGS
    name = name[:-1] if sets_flags else name
    if name not in _OPERATIONS:
        raise Unsupported(instruction)
    name, values, carry = _canonical(instruction, name, operands)
    target = values[0]
    if name in ("udiv", "sdiv"):
        out.lines.append(f"if {is_secret(' '.join(values[1:]))}: divided({instruction.address})")
    if name == "smlabb":
        out.compute("q", SMLABB_OVERFLOW.format(*values))
    if name in SUMS:
        _add(out, name, values, sets_flags)
    elif name in PRODUCTS:
        out.compute(f"{target}, {values[1]}", f"halves({PRODUCTS[name].format(*values)})")
    elif name in ("uadd8", "usub8"):
        addends = ", ".join(SUMS[name[1:4]]).format(*values)
        out.compute(f"{target}, ge", f"add_bytes_with_ge({addends})")
    elif sets_flags:
        _logical_with_flags(out, target, VALUES[name].format(*values), carry)
    elif name == "mov" and values[1] in CORE_REGISTERS:
        out.copy(target, values[1])
    else:
        out.compute(target, VALUES[name].format(*values))


def _canonical(
    instruction: Instruction, name: str, operands: list[str]
) -> tuple[str, list[str], str]:
    """The operation, an expression for every operand, and one for the shifter's carry if any."""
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
        values[1:] = "0", "0"  # the register cancels, whatever it holds
    return name, values, carry


def _is_rotated(immediate: int) -> bool:
    """Whether Thumb-2 encodes this constant as a rotated byte, which sets the carry."""
    low, second = immediate & 0xFF, immediate >> 8 & 0xFF
    return immediate not in (low, low * 0x0001_0001, second * 0x0100_0100, low * 0x0101_0101)


def _add(out: Statements, name: str, values: list[str], sets_flags: bool) -> None:
    addends = [addend.format(*values) for addend in SUMS[name]]
    if sets_flags:
        out.compute(f"{values[0]}, n, z, c, v", f"add_with_nzcv({', '.join(addends)})")
    else:
        out.compute(values[0], f"{' + '.join(addends)} & 0xFFFFFFFF")


def _logical_with_flags(out: Statements, target: str, expression: str, carry: str) -> None:
    if carry:
        out.compute("carry", carry)
    out.compute(f"{target}, n, z", f"with_nz({expression})")
    if carry:
        out.copy("c", "carry")
