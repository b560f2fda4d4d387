"""Runs compiled code on symbolic values.

It runs the same translation of each instruction into Python as the secret checker does, which
`hil.cores.thumb.tracking.statements` describes. There a secret is a negative number. Here it is a
term, which is never negative, so the translation computes with it as it does with a public value.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.cores import Core
from opaquegen.hil.cores.thumb.decoder import Undecodable
from opaquegen.hil.cores.thumb.instruction import (
    DecodedInstruction,
    UnsupportedInstruction,
    immediate,
)
from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FLAGS, FPU_REGISTERS
from opaquegen.hil.cores.thumb.tracking.arithmetic import HELPERS, MASK, add_with_nzcv
from opaquegen.hil.cores.thumb.tracking.statements import TEMPORARIES
from opaquegen.hil.image import Image
from opaquegen.hil.symbolic.bits import at_most
from opaquegen.hil.symbolic.memory import STACK, Memory, read_only
from opaquegen.hil.symbolic.paths import current_path
from opaquegen.hil.symbolic.terms import Integer, Term, add, identical, join, split, truth, unset

RETURN = 0xFFFF_F000  # where the outermost call returns to; no Cortex-M can run code here

_PRESERVED = (*CORE_REGISTERS[4:12], *FPU_REGISTERS[16:])
_SCRATCH = (*CORE_REGISTERS[:4], "r12", "lr", *FPU_REGISTERS[:16])
_WIDTHS = {**dict.fromkeys(_PRESERVED + _SCRATCH, 32), **dict.fromkeys(FLAGS, 1), "ge": 4}
_IGNORES_THUMB_BIT = ("mov", "add", "tbb", "tbh")
_COMPARISONS = ("cmp", "teq", "sub", "subs", "subw", "eor", "eors")

Replacement = Callable[["Machine"], Integer | None]
"""Acts out a function in place of its code, and gives its result if it has one."""


class Length(int):
    """The length of a string. An ordinary number, which notes what the code compares it with."""

    compared_with: set[int]

    def __new__(cls, value: int, compared_with: set[int]) -> "Length":
        length = super().__new__(cls, value)
        length.compared_with = compared_with
        return length


class Machine:
    """Runs the functions of one image, along the current path."""

    most_blocks = 300_000
    most_gates = 500_000
    # Each such call keeps terms, so an endless loop would fill the memory. A ladder makes 4,200.
    most_replaced_calls = 10_000

    def __init__(self, image: Image, core: Core) -> None:
        self.image, self._core = image, core
        self.memory = Memory(image)
        self._blocks: dict[int, tuple[Callable[[], int], range]] = {}
        self._instructions: dict[int, DecodedInstruction] = {}
        self._reached: set[range] = set()
        self._constants_read: set[int] = set()
        self._block = 0
        # The globals of the translated code: the registers, and the functions that it calls.
        self.registers: dict[str, Any] = {helper.__name__: helper for helper in HELPERS}
        self.registers.update(
            Length=Length,
            add_with_nzcv=_add_with_nzcv,
            reverse_bytes=lambda word: join(split(word, 8, 4)[::-1], 8),
            load=lambda _here, address, size: self.memory.load(address, size),
            store=lambda _here, address, size, value: self.memory.store(address, size, value),
            bad_address=self._bad_address,
            jump=self._jump,
            stack_grew=self._stack_grew,
        )

    def call(
        self,
        function: int,
        arguments: Sequence[Integer],
        memory: Memory,
        replacements: Mapping[int, Replacement],
    ) -> Integer:
        """Call the function at an address, as the procedure call standard does, and return r0.

        `replacements` are by the address of a function, without its Thumb bit.
        """
        registers, on_stack = self.registers, arguments[4:]
        sp = STACK.stop - 4 * len(on_stack) & ~7
        self.memory = memory
        for index, word in enumerate(on_stack):
            memory[sp + 4 * index] = word
        registers.update({name: unset(width) for name, width in _WIDTHS.items()})
        registers.update(zip(CORE_REGISTERS[:4], arguments, strict=False))
        registers.update(memory=memory, sp=sp, lowest=sp, lr=RETURN | 1, calls=None)
        before = {name: registers[name] for name in (*_PRESERVED, "sp")}
        try:
            with at_most(self.most_gates):
                self._run(function & ~1, replacements)
        except (Unproved, Undecodable, UnsupportedInstruction) as error:
            raise Unproved(f"{error}, in {self.describe(self.place)}") from error
        except (TypeError, AttributeError) as error:
            what = "an address, a shift or another operation that the checker cannot follow"
            raise Unproved(f"its input decides {what}, in {self.describe(self.place)}") from error
        self._constants_read |= memory.constants_read
        for name, value in before.items():
            if not (isinstance(registers[name], int | Term) and identical(registers[name], value)):
                raise Unproved(f"it returns with {name} changed")
        result: Integer = registers["r0"]
        return result

    def argument(self, index: int) -> Integer:
        """For a replacement: one word of the arguments that it was called with."""
        if index >= 4:
            return self.memory[self.registers["sp"] + 4 * (index - 4)]
        word: Integer = self.registers[f"r{index}"]
        return word

    def pointer(self, index: int) -> int:
        """Likewise, for an address. It must not be in the stack that the callee may use."""
        address = self.argument(index)
        if isinstance(address, Term) or STACK.start <= address < self.registers["sp"]:
            raise Unproved("it passes an address that depends on its input, or is below sp")
        return address

    @property
    def place(self) -> object:
        """Where it is, for `describe`."""
        return self._block, self.registers["calls"]

    def describe(self, place: Any) -> str:
        """The function at a place, and its callers."""
        names: list[str] = []
        while place:
            address, place = place
            names.append(self.image.function_at(address - bool(names))[0])
        return " < ".join(dict.fromkeys(names))

    def clobbered(self, name: str) -> Integer:
        """What a register or a flag holds after a function that was not followed."""
        return unset(_WIDTHS[name])

    def take_coverage(self) -> set[int]:
        """The address of each byte of the image that was run or read since this was last called."""
        covered = self._constants_read.union(*self._reached)
        self._reached, self._constants_read = set(), set()
        return covered

    def _run(self, address: int, replacements: Mapping[int, Replacement]) -> None:
        blocks, reached, calls_left = self._blocks, self._reached, self.most_replaced_calls
        for _ in range(self.most_blocks):
            if address in replacements:
                if not calls_left:
                    raise Unproved(f"it is still running after {self.most_replaced_calls:,} calls")
                calls_left -= 1
                address = self._replace(replacements[address])
            elif address == RETURN:
                return
            else:
                self._block = address
                code, extent = blocks.get(address) or self._compile(address)
                reached.add(extent)
                address = code()
        raise Unproved(f"it is still running after {self.most_blocks:,} branches")

    def _replace(self, replacement: Replacement) -> int:
        registers = self.registers
        current_path().place = self.place
        result, target = replacement(self), registers["lr"]
        self.memory.forget_stack_below(registers["sp"])
        registers.update({name: self.clobbered(name) for name in _SCRATCH + FLAGS})
        if result is not None:
            registers["r0"] = result
        return self._jump(None, target)

    def _compile(self, address: int) -> tuple[Callable[[], int], range]:
        """One Python function for the instructions up to the first branch."""
        lines, written = [], {"calls", "lowest"}
        for instruction in self._core.decode(partial(read_only, self.image), address):
            self._core.require(instruction)
            self._instructions[instruction.address] = instruction
            if not instruction.is_if_then:  # the instructions after it carry its conditions
                statements = self._core.track(instruction)
                lines += _watch_lengths(instruction) + statements.lines
                written.update(statements.written)
                if "pc" in written:
                    break
        head = ["def code():", f"global {', '.join(written - TEMPORARIES)}"]
        exec("\n ".join([*head, *lines, f"return {instruction.end}"]), self.registers)
        self._blocks[address] = self.registers.pop("code"), range(address, instruction.end)
        return self._blocks[address]

    def _jump(self, here: int | None, target: Integer) -> int:
        if isinstance(target, Term):
            raise Unproved("it jumps to an address that depends on its input, or was never set")
        ignores_bit = here is not None and self._instructions[here].mnemonic in _IGNORES_THUMB_BIT
        if not (target & 1 or ignores_bit):
            raise Unproved(f"it jumps to {target:#x}, which is no Thumb address")
        calls = self.registers["calls"]
        while calls and calls[0] != target & ~1:  # ARMv6-M code also uses BL as a far jump
            calls = calls[1]
        if calls:
            self.registers["calls"] = calls[1]
        return target & ~1

    def _bad_address(self, here: int, _address: Integer) -> NoReturn:
        raise Unproved(f"`{self._instructions[here]}` may get an address that is not aligned")

    def _stack_grew(self, _here: int, sp: int) -> int:
        if not isinstance(sp, int) or sp not in STACK:
            raise Unproved(f"its stack pointer leaves the {len(STACK):,} bytes provided")
        return sp


def _add_with_nzcv(a: Any, b: Any, carry: Any) -> tuple[Integer, ...]:
    """As `add_with_nzcv`, in the form that gives the same terms as the oracle's comparisons."""
    if Term not in (type(a), type(b), type(carry)):
        return add_with_nzcv(a, b, carry)
    total = add(a, b, truth(carry))
    value = total & MASK
    is_zero = a == b ^ MASK if identical(carry, 1) else value == 0
    return value, value >> 31, is_zero, total >> 32, (a >> 31 ^ value >> 31) & (b ^ value) >> 31


def _watch_lengths(instruction: DecodedInstruction) -> list[str]:
    if instruction.mnemonic not in _COMPARISONS:
        return []
    register, constant = instruction.operands[-2:]
    if register not in CORE_REGISTERS or not constant.startswith("#"):
        return []
    return [f"if type({register}) is Length: {register}.compared_with.add({immediate(constant)})"]
