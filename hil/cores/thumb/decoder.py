"""Turns Thumb machine code into `DecodedInstruction`s, by parsing Capstone's disassembly.

The prover does not use this module. It parses instructions itself, so that one mistake here
cannot mislead both it and the other checks.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from capstone import CS_ARCH_ARM, CS_MODE_MCLASS, CS_MODE_THUMB, Cs

from opaquegen.hil.cores.thumb.instruction import (
    CONDITIONS,
    DecodedInstruction,
    MemoryAccess,
    immediate,
)
from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FPU_REGISTERS, as_words

CodeReader = Callable[[int, int], bytes]
"""Takes an address and a size, and gives that many bytes, or fewer where the code ends."""

_LONGEST_INSTRUCTION = 4
_REGISTERS = {*CORE_REGISTERS, *FPU_REGISTERS, "pc"}
_ALIASES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}
_ALIAS = re.compile(r"\b(sb|sl|fp|ip)\b")
_OPERAND = re.compile(r"\[[^\]]*\]!?|\{[^}]*\}|[^,\s][^,]*")

_SINGLE = re.compile(r"v?(?P<way>ldr|str)(?P<exclusive>ex)?(?P<width>d|s?[bh]|)(?P<user>t)?")
_MULTIPLE = re.compile(r"v?(?P<way>ldm|stm)(?P<order>ia|db|)")
_ON_THE_STACK = {"push": "stmdb", "pop": "ldm"}
_SIZES = {"b": 1, "h": 2}

_FIRST_OPERAND_IS_READ = {"cmp", "cmn", "tst", "teq", "bx", "blx", "cbz", "cbnz", "vcmp", "vcmpe"}
_LONG_MULTIPLIES = ("umull", "umlal", "umaal", "smull", "smlal", "smlsld")

# A 32-bit instruction for coprocessor 10 or 11, as little-endian bytes.
_FPU_ENCODING = re.compile(
    rb"(?=.[\xec-\xee].[%s])"
    % re.escape(bytes(high << 4 | coprocessor for high in range(16) for coprocessor in (10, 11))),
    re.DOTALL,
)

# BL or the 32-bit B, likewise.
_LONG_BRANCH_ENCODING = re.compile(
    rb"(?=(.[\xf0-\xf7].[\x90-\x9f\xb0-\xbf\xd0-\xdf\xf0-\xff]))", re.DOTALL
)

_disassembler = Cs(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS)


class Undecodable(Exception):
    def __init__(self, address: int) -> None:
        super().__init__(f"there is no Thumb-2 instruction at {address:#x}")


def decode(read: CodeReader, address: int) -> Iterator[DecodedInstruction]:
    """The instructions from `address` on. Raises `Undecodable` on reaching anything else.

    The instructions of an IT block carry the conditions that the IT gives them.
    """
    conditions: list[str] = []
    while True:
        instruction = _decode_one(read(address, _LONGEST_INSTRUCTION), address)
        if conditions:
            instruction = _inside_it_block(instruction, conditions.pop(0))
        elif instruction.is_if_then:
            conditions = _conditions_of(instruction)
        yield instruction
        address = instruction.end


def possible_fpu_instructions(code: bytes) -> list[int]:
    """The offset of every FPU instruction in `code`, and of any data that looks like one.

    This matches bit patterns, which is quick enough for all of a chip's flash.
    """
    return [match.start() for match in _FPU_ENCODING.finditer(code) if match.start() % 2 == 0]


def possible_long_branches(code: bytes, address: int) -> Iterator[DecodedInstruction]:
    """Every BL and 32-bit B in `code`, which is at `address`, and any data that looks like one."""
    for match in _LONG_BRANCH_ENCODING.finditer(code):
        if (here := address + match.start()) % 2 == 0:
            yield _decode_one(match[1], here)


def parse_address(operand: str) -> MemoryAccess:
    """Read `[base]`, `[base, #offset]` or `[base, index, lsl #n]`, as a load of no registers."""
    base, *rest = operand.strip("[]!").split(", ")
    access = MemoryAccess(loads=True, registers=(), base=base)
    match rest:
        case [offset] if offset.startswith("#"):
            return replace(access, offset=immediate(offset))
        case [index]:
            return replace(access, index=index)
        case [index, shift]:
            return replace(access, index=index, index_shift=immediate(shift.removeprefix("lsl ")))
    return access


def _decode_one(code: bytes, address: int) -> DecodedInstruction:
    for _, size, name, text in _disassembler.disasm_lite(code, address, count=1):
        return DecodedInstruction(address, size, *_parse(name, text))
    raise Undecodable(address)


@lru_cache(maxsize=1 << 13)
def _parse(
    name: str, text: str
) -> tuple[str, tuple[str, ...], str, tuple[str, ...], MemoryAccess | None]:
    """The fields of a `DecodedInstruction` after its address and size."""
    mnemonic, condition = name.split(".")[0], ""
    if mnemonic[0] == "b" and mnemonic[1:] in CONDITIONS:
        mnemonic, condition = "b", mnemonic[1:]
    operands = tuple(_OPERAND.findall(_ALIAS.sub(lambda alias: _ALIASES[alias[0]], text)))
    access = _memory_access(mnemonic, operands)
    return mnemonic, operands, condition, _results(mnemonic, operands, access), access


def _conditions_of(if_then: DecodedInstruction) -> list[str]:
    ways, first = if_then.mnemonic[1:], if_then.operands[0]
    if first not in CONDITIONS:  # "al", for always
        return ["" for _ in ways]
    return [CONDITIONS[CONDITIONS.index(first) ^ (way == "e")] for way in ways]


def _inside_it_block(instruction: DecodedInstruction, condition: str) -> DecodedInstruction:
    # A 16-bit encoding sets the flags only outside an IT block.
    mnemonic = instruction.mnemonic
    if instruction.size == 2:
        mnemonic = mnemonic.removesuffix("s")
    return replace(instruction, mnemonic=mnemonic, condition=condition)


def _results(
    mnemonic: str, operands: tuple[str, ...], access: MemoryAccess | None
) -> tuple[str, ...]:
    if access:
        return access.registers if access.loads else ()
    if mnemonic in _FIRST_OPERAND_IS_READ:
        return ()
    if mnemonic == "vmov":
        words = as_words(operands)
        return tuple(words[: len(words) // 2])
    destinations = operands[: 2 if mnemonic.startswith(_LONG_MULTIPLIES) else 1]
    return tuple(name for name in as_words(destinations) if name in _REGISTERS)


def _memory_access(mnemonic: str, operands: tuple[str, ...]) -> MemoryAccess | None:
    if equivalent := _ON_THE_STACK.get(mnemonic.removeprefix("v")):
        mnemonic, operands = equivalent, ("sp!", *operands)
    if form := _MULTIPLE.fullmatch(mnemonic):
        return _multiple_access(form, *operands[:2])
    if form := _SINGLE.fullmatch(mnemonic):
        return _single_access(form, operands)
    return None


def _multiple_access(form: re.Match[str], base: str, register_list: str) -> MemoryAccess:
    registers = tuple(as_words(register_list.strip("{}").split(", ")))
    step = (-4 if form["order"] == "db" else 4) * len(registers)
    return MemoryAccess(
        loads=form["way"] == "ldm",
        registers=registers,
        base=base.rstrip("!"),
        offset=min(step, 0),
        base_step=step if base.endswith("!") else 0,
        needs_alignment=True,
    )


def _single_access(form: re.Match[str], operands: tuple[str, ...]) -> MemoryAccess:
    position = next(i for i, operand in enumerate(operands) if operand.startswith("["))
    registers, place = tuple(as_words(operands[:position])), operands[position]
    access = parse_address(place)
    if place.endswith("!"):  # as in `ldr r0, [r1, #4]!`
        base_step = access.offset
    else:  # an operand after the address is the step, as in `ldr r0, [r1], #4`
        base_step = sum(map(immediate, operands[position + 1 :]))
    return replace(
        access,
        loads=form["way"] == "ldr",
        registers=registers,
        base_step=base_step,
        size=_SIZES.get(form["width"][-1:], 4),
        signed=form["width"].startswith("s"),
        needs_alignment=len(registers) > 1,
        is_ordinary=not (form["exclusive"] or form["user"]),
    )
