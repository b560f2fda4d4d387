"""The registers and flags of a symbolic Cortex-M."""

from collections.abc import Iterable

from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.symbolic import Symbolic
from opaquegen.codegen.targets.arm.prover import memory
from opaquegen.codegen.targets.arm.prover.memory import WORD_BYTES, Item, Pointer, Region
from opaquegen.codegen.targets.arm.prover.syntax import (
    FIRST_FPU_REGISTER,
    LR,
    PC,
    REGISTER_NAMES,
    SP,
)

_SAVED_FPU_REGISTERS = range(FIRST_FPU_REGISTER + 16, FIRST_FPU_REGISTER + 32)


class State:
    """What was never set is an unknown, so a result that depends on it cannot be proved."""

    def __init__(
        self, case: Case, code: Code, *, fpu: bool, reserved: tuple[int, ...] = ()
    ) -> None:
        self.case = case
        self.code = code
        self.fpu = fpu
        self.reserved = reserved
        self.frame = Region("the frame", writable=True)
        self.return_address = Pointer(Region("the caller's code"))
        self.address = 0
        self.next: Item = self.return_address
        """The address of the next instruction, with its Thumb bit."""
        self.carry: Symbolic | None = None
        self.tested: Symbolic | None = None
        """The word that the N and Z flags describe."""
        self.byte_mask: int | None = None
        """The GE flags, as all ones in each byte whose flag is set."""
        self._registers: dict[int, Item] = {SP: Pointer(self.frame), LR: self.return_address}
        self._on_entry: dict[int, Item] = {}

    def get(self, register: int) -> Item:
        self._check(register)
        if register not in self._registers:
            description = f"{REGISTER_NAMES[register]}, which was never set"
            self._registers[register] = self.case.unknown(description)
        return self._registers[register]

    def word(self, register: int) -> Symbolic:
        return self._number(self.get(register))

    def set(self, register: int, item: Item) -> None:
        self._check(register)
        if register == SP:
            self._move_stack(item)
        self._registers[register] = item

    def carry_in(self) -> Symbolic:
        if self.carry is None:
            self.carry = self.case.unknown("the carry flag, which was never set", 0, 1)
        return self.carry

    def load(self, address: Item) -> Item:
        return memory.load(self.case, self.code, address)

    def load_words(self, address: Item, count: int) -> list[Symbolic]:
        return [self._number(self.load(address + WORD_BYTES * i)) for i in range(count)]

    def store(self, address: Item, item: Item) -> None:
        memory.store(self.case, address, item)

    def promise_to_preserve(self, registers: Iterable[int]) -> None:
        saved = [*registers, *(_SAVED_FPU_REGISTERS if self.fpu else ()), SP]
        self._on_entry = {register: self.get(register) for register in saved}

    def require_preserved(self) -> None:
        for register, item in self._on_entry.items():
            if self._registers.get(register) != item:
                raise Unproved(f"it does not restore {REGISTER_NAMES[register]}")

    def forget_all_but(self, preserved: Iterable[int]) -> None:
        """Replace every register and flag that a callee may change by an unknown."""
        kept = {*preserved, *_SAVED_FPU_REGISTERS, SP}
        self._registers = {r: item for r, item in self._registers.items() if r in kept}
        self.carry = self.tested = self.byte_mask = None

    def _number(self, item: Item) -> Symbolic:
        if isinstance(item, Symbolic):
            return item
        if item not in self.case.known:
            self.case.known[item] = self.case.unknown(f"an address in {item.region.name}")
        return self.case.known[item]

    def _check(self, register: int) -> None:
        if register == PC:
            raise Unproved(f"{self.case.place} uses pc as data")
        if register in self.reserved:
            raise Unproved(f"{self.case.place} uses {REGISTER_NAMES[register]}, which is reserved")
        if register >= FIRST_FPU_REGISTER and not self.fpu:
            raise Unproved(f"{self.case.place} needs an FPU, which this target does not promise")

    def _move_stack(self, top: Item) -> None:
        in_frame = isinstance(top, Pointer) and top.region is self.frame and top.offset <= 0
        if not (isinstance(top, Pointer) and in_frame) or top.offset % WORD_BYTES:
            raise Unproved(f"{self.case.place} leaves sp unaligned or outside the frame")
        # An interrupt may overwrite whatever lies below sp.
        self.frame.content = {at: x for at, x in self.frame.content.items() if at >= top.offset}
        self.frame.start = top.offset
