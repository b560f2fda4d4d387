"""Finds how much stack a function can use, by adding up frames along its call graph.

Nothing is run, so this is quick enough to try on many builds. The depths that a tree wipes come
from it. Secret tracking then checks those depths independently, by running the code.
"""

from opaquegen.hil.cores import DEFAULT_CORE, Core
from opaquegen.hil.cores.thumb.decoder import CodeReader
from opaquegen.hil.cores.thumb.instruction import (
    DecodedInstruction,
    UnsupportedInstruction,
    immediate,
)
from opaquegen.hil.image import Image
from opaquegen.hil.verify.secrets.memory import TrackedMemory

_WIPE_AND_RETURN = "og_wipe_and_return"
_WIPES = (_WIPE_AND_RETURN, "wipe_after_")


class Frames:
    """The most stack that each function can use, leaving out callbacks and the wipe itself."""

    def __init__(self, image: Image, core: Core = DEFAULT_CORE) -> None:
        self._image, self._core = image, core
        self._read = TrackedMemory(image.segments).initial_bytes
        self._depths = {
            address & ~1: 0 for name, address in image.symbols.items() if name.startswith(_WIPES)
        }

    def depth(self, function: str) -> int:
        """In bytes, with the functions that it calls."""
        return self._depth_at(self._image.symbols[function] & ~1)

    def _depth_at(self, start: int) -> int:
        if start not in self._depths:
            self._depths[start] = self._walk(start)
        return self._depths[start]

    def _walk(self, start: int) -> int:
        """Visit each instruction of one function, with the size of its frame at that point."""
        deepest, seen, pending = 0, set(), [(start, 0)]
        while pending:
            address, frame = pending.pop()
            constants = _Constants(self._read)
            for instruction in self._core.decode(self._read, address):
                if instruction.address in seen:
                    break
                seen.add(instruction.address)
                after = _frame_after(instruction, frame, constants)
                constants.follow(instruction)
                deepest = max(deepest, after)
                if (target := instruction.target) is not None:
                    if target != start and self._image.function_at(target)[1] == 0:
                        deepest = max(deepest, frame + self._depth_at(target))
                    else:
                        pending.append((target, frame))
                if instruction.is_call and not self._returns(instruction):
                    break
                if instruction.is_call or not instruction.is_branch:
                    frame = after
                elif not instruction.is_conditional:
                    break
        return deepest

    def _returns(self, call: DecodedInstruction) -> bool:
        """On ARMv6-M, B reaches only 2 KiB. So BL also serves as a jump, and as a tail call."""
        if call.target is None:
            return True
        name, offset = self._image.function_at(call.target)
        return offset == 0 and name != _WIPE_AND_RETURN


class _Constants:
    """The registers that hold known numbers, in a run of code with no jump into it.

    ARMv6-M can move SP by at most 508 at once. For a larger frame, compilers put its size in a
    register and add that.
    """

    def __init__(self, read: CodeReader) -> None:
        self._read = read
        self._values: dict[str, int] = {}

    def get(self, register: str) -> int | None:
        return self._values.get(register)

    def follow(self, instruction: DecodedInstruction) -> None:
        value = None if instruction.condition else self._result(instruction)
        if instruction.is_call:
            self._values.clear()
        for register in instruction.results:
            self._values.pop(register, None)
        if value is not None:
            self._values[instruction.results[0]] = value

    def _result(self, instruction: DecodedInstruction) -> int | None:
        access = instruction.access
        if instruction.mnemonic == "ldr" and access and access.base == "pc":
            literal = self._read(instruction.aligned_pc + access.offset, 4)
            return int.from_bytes(literal, "little", signed=True)
        match instruction.mnemonic, instruction.operands:
            case "movs" | "movw", (_, number) if number.startswith("#"):
                return immediate(number)
            case "movt", (register, number) if register in self._values:
                word = immediate(number) << 16 | self._values[register] & 0xFFFF
                return word - (word >> 31 << 32)
            case "lsls", (_, source, amount) if source in self._values:
                return self._values[source] << immediate(amount)
            case "adds", (register, number) if register in self._values and number[0] == "#":
                return self._values[register] + immediate(number)
        return None


def _frame_after(instruction: DecodedInstruction, frame: int, constants: _Constants) -> int:
    """How many bytes the function has on the stack after this instruction."""
    growth = instruction.stack_growth
    if growth is None and instruction.mnemonic == "add":
        added = constants.get(instruction.operands[-1])
        growth = None if added is None else -added
    if growth is None and instruction.mnemonic == "mov":
        return 0  # SP is restored from the frame pointer, so only a return or tail call follows
    if growth is None or instruction.is_table_branch:
        raise UnsupportedInstruction(instruction)
    return max(0, frame + growth)
