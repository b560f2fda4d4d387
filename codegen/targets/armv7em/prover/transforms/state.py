"""The registers and memory of a transform, holding integers that depend on its inputs."""

from dataclasses import dataclass

from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.transforms.claim import inputs
from opaquegen.codegen.proof.transforms.integers import (
    Sum,
    Unknown,
    constant,
    shifted_right,
    signed,
    variable,
)
from opaquegen.codegen.targets.arm.prover.syntax import PC, REGISTER_NAMES, SP
from opaquegen.codegen.transforms.definition import Transform

WORD_BYTES, WORD_BITS, HALF_BITS = 4, 32, 16


@dataclass(frozen=True)
class Halves:
    """A word whose halves equal these two numbers modulo 2^16."""

    bottom: Sum
    top: Sum


@dataclass(frozen=True)
class HighWord:
    """Bits 32 to 63 of a number, as a long multiplication leaves them."""

    number: Sum


Content = Sum | Halves | HighWord
"""A `Sum` is a word that equals that number modulo 2^32."""


class State:
    def __init__(self, transform: Transform, code: Code, reserved: tuple[int, ...]) -> None:
        self.q = transform.ring.q
        self._code, self._reserved = code, reserved
        self._packed = transform.multiplier.bits == HALF_BITS
        self.on_entry = [variable(Unknown()) for _ in range(PC)]
        self.registers: list[Content] = [*self.on_entry, constant(0)]
        self.equal: bool | None = None
        """The Z flag, if it is known."""
        f = inputs(transform)
        self._f: list[Content] = list(map(Halves, f[::2], f[1::2])) if self._packed else list(f)
        self._stack: dict[int, Content] = {}  # by offset from the sp of the call

    def write(self, register: int, content: Content) -> None:
        if register in self._reserved or register > PC:
            raise Unproved(f"it writes to {REGISTER_NAMES[register]}")
        self.registers[register] = content
        if register == SP:  # an interrupt may overwrite whatever lies below it
            floor = self._stack_floor()
            self._stack = {at: kept for at, kept in self._stack.items() if at >= floor}

    def word(self, register: int) -> Sum:
        """A number that the register equals modulo 2^32."""
        content = self.registers[register]
        if isinstance(content, HighWord):
            content = self.registers[register] = self._as_word(content)
        return self._as_word(content)

    def half(self, register: int, *, top: bool) -> Sum:
        """The signed value of one half of a register."""
        return self._as_half(self.registers[register], top)

    def load(self, address: Sum) -> Content:
        if not address.terms:
            return constant(self._code.word_at(address.constant % (1 << WORD_BITS)))
        if (index := self._index_in_f(address)) is not None:
            return self._f[index]
        if (content := self._stack.get(self._offset_in_stack(address))) is None:
            raise Unproved("it loads from a word of the stack that it has not stored")
        return content

    def store(self, address: Sum, content: Content) -> None:
        if (index := self._index_in_f(address)) is not None:
            self._f[index] = content
        else:
            self._stack[self._offset_in_stack(address)] = content

    def coefficients(self) -> list[Sum]:
        """The signed values in f."""
        if self._packed:
            return [self._as_half(word, top) for word in self._f for top in (False, True)]
        return [signed(self._as_word(word), WORD_BITS) for word in self._f]

    def _as_word(self, content: Content) -> Sum:
        if isinstance(content, Halves):
            raise Unproved("it uses two packed coefficients as one number")
        if isinstance(content, HighWord):
            return shifted_right(content.number, WORD_BITS, self.q)
        return content

    def _as_half(self, content: Content, top: bool) -> Sum:
        if isinstance(content, Halves):
            return signed(content.top if top else content.bottom, HALF_BITS)
        word = self._as_word(content)
        return signed(shifted_right(word, HALF_BITS, self.q) if top else word, HALF_BITS)

    def _index_in_f(self, address: Sum) -> int | None:
        if address.terms != self.on_entry[0].terms:
            return None
        index, misalignment = divmod(address.constant, WORD_BYTES)
        if misalignment or index not in range(len(self._f)):
            raise Unproved(f"it reaches byte {address.constant} of f, which is no word of it")
        return index

    def _offset_in_stack(self, address: Sum) -> int:
        in_frame = address.constant in range(self._stack_floor(), 0, WORD_BYTES)
        if address.terms != self.on_entry[SP].terms or not in_frame:
            raise Unproved("it reaches memory that is neither f nor its own stack frame")
        return address.constant

    def _stack_floor(self) -> int:
        sp = self.word(SP)
        if sp.terms != self.on_entry[SP].terms or sp.constant > 0 or sp.constant % WORD_BYTES:
            raise Unproved("it moves sp out of its own stack frame")
        return sp.constant
