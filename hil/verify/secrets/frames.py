"""Adds up stack frames along the call graph, without running anything.

This sets the wipe depths, because it is quick enough to try on many builds. Following the secrets
then checks them by another method.
"""

import re

from opaquegen.hil.image import Image
from opaquegen.hil.verify.secrets.decoding import Instruction, instructions_from
from opaquegen.hil.verify.secrets.memory import Memory
from opaquegen.hil.verify.secrets.statements import Unsupported, words_of

_WIPES = ("og_wipe_and_return", "wipe_after_")


class Frames:
    """The most stack that each function can use, leaving out callbacks and the wipe itself."""

    def __init__(self, image: Image) -> None:
        self._image, self._memory = image, Memory(image.segments)
        self._depths = {
            address & ~1: 0 for name, address in image.symbols.items() if name.startswith(_WIPES)
        }

    def depth(self, function: str) -> int:
        return self._depth_at(self._image.symbols[function] & ~1)

    def _depth_at(self, start: int) -> int:
        if start not in self._depths:
            self._depths[start] = self._walk(start)
        return self._depths[start]

    def _walk(self, start: int) -> int:
        deepest, seen, pending = 0, set(), [(start, 0)]
        while pending:
            address, level = pending.pop()
            for instruction in instructions_from(self._memory, address):
                if instruction.address in seen:
                    break
                seen.add(instruction.address)
                after = _level_after(instruction, level)
                deepest = max(deepest, after)
                if (target := _target(instruction)) is not None:
                    if target != start and self._image.function_at(target)[1] == 0:
                        deepest = max(deepest, level + self._depth_at(target))
                    else:
                        pending.append((target, level))
                if not _leaves(instruction):
                    level = after
                elif not instruction.condition:
                    break
        return deepest


def _level_after(instruction: Instruction, level: int) -> int:
    """How many bytes the function has on the stack."""
    match instruction.mnemonic, instruction.operands:
        case ("push" | "vpush", (registers,)) | ("stmdb", ("sp!", registers)):
            return level + _size(registers)
        case ("pop" | "vpop", (registers,)) | ("ldm", ("sp!", registers)):
            return max(0, level - _size(registers))
        case "sub" | "subw", ("sp", *_, amount) if amount.startswith("#"):
            return level + int(amount[1:], 0)
        case ("add" | "addw", ("sp", *_, amount)) | (_, (*_, "[sp]", amount)) if amount[0] == "#":
            return max(0, level - int(amount[1:], 0))
        case _, (*_, place) if indexed := re.fullmatch(r"\[sp, #(.+)\]!", place):
            return level - int(indexed[1], 0)
        case "mov", ("sp", _):
            return 0  # an epilogue through the frame pointer; at most a tail call follows
        case ("tbb" | "tbh", _) | ("add" | "sub", ("sp", *_)):
            raise Unsupported(instruction)
    return level


def _size(register_list: str) -> int:
    return 4 * len(words_of(register_list.strip("{}").split(", ")))


def _target(instruction: Instruction) -> int | None:
    if instruction.mnemonic in ("b", "bl", "cbz", "cbnz"):
        return int(instruction.operands[-1][1:], 0)
    return None


def _leaves(instruction: Instruction) -> bool:
    """Whether the next instruction in memory is not the next to run."""
    operands = instruction.operands
    sets_pc = bool(operands) and (operands[0] == "pc" or operands[-1].endswith("pc}"))
    return sets_pc or instruction.mnemonic in ("b", "bx")
