"""Translates loads and stores."""

import re

from opaquegen.hil.verify.secrets.decoding import Instruction
from opaquegen.hil.verify.secrets.statements import (
    Statements,
    Unsupported,
    aligned_pc,
    value_of,
    words_of,
)

_SINGLE = re.compile(r"v?(ldr|str)(d|s?[bh]|)")
_MULTIPLE = re.compile(r"v?(ldm|stm)(ia|db|)")
_ON_THE_STACK = {"push": "stmdb", "pop": "ldm"}
_SIZES = {"b": 1, "h": 2}


def translate_access(instruction: Instruction) -> Statements | None:
    """None if the instruction is neither a load nor a store."""
    mnemonic, operands = instruction.mnemonic, instruction.operands
    if equivalent := _ON_THE_STACK.get(mnemonic.removeprefix("v")):
        mnemonic, operands = equivalent, ("sp!", *operands)
    if match := _MULTIPLE.fullmatch(mnemonic):
        return _multiple(instruction, operands, loads=match[1] == "ldm", down=match[2] == "db")
    if match := _SINGLE.fullmatch(mnemonic):
        return _single(instruction, loads=match[1] == "ldr", width=match[2])
    return None


def address_of(instruction: Instruction, operand: str) -> str:
    """An expression for `[base]`, `[base, #offset]` or `[base, index, lsl #n]`."""
    match operand.strip("[]!").split(", "):
        case ["pc"]:
            return str(aligned_pc(instruction))
        case ["pc", offset] if offset.startswith("#"):
            return str(aligned_pc(instruction) + int(offset[1:], 0))
        case [base]:
            return base
        case [base, offset] if offset.startswith("#"):
            return f"{base} + {int(offset[1:], 0)}"
        case [base, index, *scale]:
            amount = scale[0].removeprefix("lsl #") if scale else 0
            return f"{value_of(base, instruction)} + ({index} << {amount}) & 0xFFFFFFFF"
    raise Unsupported(instruction)


def _multiple(
    instruction: Instruction, operands: tuple[str, ...], loads: bool, down: bool
) -> Statements:
    base, words = operands[0].rstrip("!"), words_of(operands[1].strip("{}").split(", "))
    step = (-4 if down else 4) * len(words)
    out = Statements()
    out.compute("at", f"{base} + {min(step, 0)}")
    _transfer_words(out, instruction, words, loads)
    if operands[0].endswith("!"):
        out.compute(base, f"{base} + {step}")
    return out


def _single(instruction: Instruction, loads: bool, width: str) -> Statements:
    operands = instruction.operands
    position = next(i for i, operand in enumerate(operands) if operand.startswith("["))
    words, place, after = (
        words_of(operands[:position]),
        operands[position],
        operands[position + 1 :],
    )
    out = Statements()
    out.compute("at", address_of(instruction, place))
    if len(words) > 1:
        _transfer_words(out, instruction, words, loads)
    else:
        _transfer_one(out, instruction, words[0], loads, width)
    base = place.strip("[]!").split(", ")[0]
    if place.endswith("!"):
        out.copy(base, "at")
    elif after:
        out.compute(base, f"{base} + {int(after[0][1:], 0)}")
    return out


def _transfer_words(
    out: Statements, instruction: Instruction, words: list[str], loads: bool
) -> None:
    cells = [(word, f"memory[at + {4 * i}]") for i, word in enumerate(words)]
    moves = [f"{word} = {cell}" if loads else f"{cell} = {word}" for word, cell in cells]
    targets = words if loads else []
    refusal = " = ".join([*targets, f"bad_address({instruction.address}, at)"])
    out.lines += [f"if at & 3: {refusal}", f"else: {'; '.join(moves)}"]
    out.written += targets
    out.read += [] if loads else words


def _transfer_one(
    out: Statements, instruction: Instruction, word: str, loads: bool, width: str
) -> None:
    size = _SIZES.get(width[-1:], 4)
    arguments = f"{instruction.address}, at, {size}"
    if loads:
        load = f"load({arguments})"
        out.copy(word, f"{load} if at & 3 else memory[at]" if size == 4 else load)
        if width.startswith("s"):
            out.compute(word, f"signed({word}, {8 * size}) & 0xFFFFFFFF")
        return
    out.read.append(word)
    if size == 4:
        out.lines += [f"if at & 3: store({arguments}, {word})", f"else: memory[at] = {word}"]
    else:
        out.lines.append(f"store({arguments}, {word})")
