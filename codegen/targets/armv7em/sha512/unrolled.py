"""The compression function of the `fast` profile.

One loop computes the whole message schedule, and a second runs the rounds. In the standard, each
step shifts the variables along: b = a, c = b, and so on. Here no value moves. Instead the generator
changes which registers each name stands for, and unrolls the loop until every name is back in the
registers where it began. That takes four steps, so the round loop still fits the 1 KiB flash cache
of an STM32F4.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

from opaquegen.codegen.kernels.sha512 import (
    BIG_SIGMA0,
    BIG_SIGMA1,
    BLOCK_WORDS,
    ROUNDS,
    SMALL_SIGMA0,
    SMALL_SIGMA1,
)
from opaquegen.codegen.targets.arm.registers import LR, SP, register_name
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import (
    Access,
    Instruction,
    Thumb2Listing,
)
from opaquegen.codegen.targets.armv7em.pairs import Pair, register_pairs, usable_registers
from opaquegen.codegen.targets.armv7em.sha512 import frame
from opaquegen.codegen.targets.armv7em.sha512.frame import VARIABLES_SIZE, WORD_SIZE
from opaquegen.codegen.targets.armv7em.sha512.operations import (
    add,
    add_sigma,
    add_two,
    addition,
    bitwise,
    choose,
    rotation_factor,
    small_sigma,
)

_SCHEDULE_END = VARIABLES_SIZE + ROUNDS * WORD_SIZE
_CONSTANT_POINTER, _SCHEDULE_POINTER = 12, LR
_Registers = TypeVar("_Registers")


class _ScheduleRegisters(NamedTuple):
    """The registers of one step of the schedule. The field wN holds W[t - N]."""

    sigma: Pair
    w1: Pair
    w2: Pair
    w15: Pair
    w16: Pair


class _Factors(NamedTuple):
    """The registers of the schedule's constants. With a reserved register, there is no `one`."""

    sigma0: int
    sigma1: int
    one: int | None = None


class _RoundRegisters(NamedTuple):
    e: Pair
    t1: Pair
    a: Pair
    b: Pair
    b_xor_c: Pair
    t2: Pair


class _Slots(Protocol):
    """Storage for the eight working variables, which do not all fit in the core registers."""

    def open(self, code: Thumb2Listing, reserved: tuple[int, ...]) -> None:
        """Fill the slots from the state at r0."""

    def read(self, code: Thumb2Listing, pair: Pair, slot: int) -> None:
        """Copy a slot to a pair of registers."""

    def add_and_write(self, code: Thumb2Listing, total: Pair, term: Pair, slot: int) -> None:
        """Add `term` to `total`, and copy the sum to a slot."""

    def close(self, code: Thumb2Listing) -> None:
        """Put the variables at the bottom of the stack frame, where the exit code reads them."""


class _StackSlots:
    """Keeps the variables in the stack frame."""

    def open(self, code: Thumb2Listing, reserved: tuple[int, ...]) -> None:
        frame.copy_state_to_frame(code, reserved)

    def read(self, code: Thumb2Listing, pair: Pair, slot: int) -> None:
        _load(code, pair, SP, slot)

    def add_and_write(self, code: Thumb2Listing, total: Pair, term: Pair, slot: int) -> None:
        _add_and_store(code, total, term, SP, slot)

    def close(self, code: Thumb2Listing) -> None:
        """They are there already."""


class _FpuSlots:
    """Keeps the variables in s0-s15.

    That saves two cycles a round: a run of loads takes one cycle more than its words, and moves
    from the FPU do not.
    """

    def open(self, code: Thumb2Listing, reserved: tuple[int, ...]) -> None:
        code.emit(isa.transfer_fpu(Access.LOAD, VARIABLES_SIZE // 4, 0))

    def read(self, code: Thumb2Listing, pair: Pair, slot: int) -> None:
        code.emit(isa.move_from_fpu(pair, 2 * slot))

    def add_and_write(self, code: Thumb2Listing, total: Pair, term: Pair, slot: int) -> None:
        add(code, total, term)
        code.emit(isa.move_to_fpu(total, 2 * slot))

    def close(self, code: Thumb2Listing) -> None:
        code.emit(isa.transfer_fpu(Access.STORE, VARIABLES_SIZE // 4, SP))


class _ConstantsInRegister:
    """Keeps the address of K[t] in a register."""

    size = 0
    place = register_name(_CONSTANT_POINTER)

    def open(self, code: Thumb2Listing) -> None:
        code.emit(*isa.address_of(_CONSTANT_POINTER, frame.CONSTANTS_SYMBOL))

    def read(self, code: Thumb2Listing, pair: Pair, step: int) -> None:
        _load(code, pair, _CONSTANT_POINTER, step)

    def advance(self, code: Thumb2Listing, words: int, spare: int) -> None:
        code.emit(isa.compute("add", [_CONSTANT_POINTER], [_CONSTANT_POINTER], words * WORD_SIZE))


class _ConstantsInFrame:
    """Keeps the address of K[t] after the schedule, when a reserved register leaves none for it."""

    size = 4
    place = f"[sp, #{_SCHEDULE_END}]"

    def open(self, code: Thumb2Listing) -> None:
        code.emit(*isa.address_of(0, frame.CONSTANTS_SYMBOL), isa.store([0], SP, _SCHEDULE_END))

    def read(self, code: Thumb2Listing, pair: Pair, step: int) -> None:
        code.emit(isa.load([pair.low], SP, _SCHEDULE_END))
        _load(code, pair, pair.low, step)

    def advance(self, code: Thumb2Listing, words: int, spare: int) -> None:
        code.emit(isa.load([spare], SP, _SCHEDULE_END))
        code.emit(isa.compute("add", [spare], [spare], words * WORD_SIZE))
        code.emit(isa.store([spare], SP, _SCHEDULE_END))


_Constants = _ConstantsInRegister | _ConstantsInFrame


def _constants(reserved: tuple[int, ...]) -> _Constants:
    return _ConstantsInFrame() if reserved else _ConstantsInRegister()


def frame_size(reserved: tuple[int, ...]) -> int:
    return _SCHEDULE_END + _constants(reserved).size


def _load(code: Thumb2Listing, pair: Pair, base: int, index: int) -> None:
    """Load word number `index` with two LDRs. They overlap with nearby loads; LDRD would not."""
    code.emit(isa.load([pair.high], base, index * WORD_SIZE))
    code.emit(isa.load([pair.low], base, index * WORD_SIZE + 4))


def _add_and_store(code: Thumb2Listing, total: Pair, term: Pair, base: int, index: int) -> None:
    """total += term, stored as word number `index`. Two stores in a row would cost a cycle more."""
    add_low, add_high = addition(total, term)
    code.emit(add_low, isa.store([total.low], base, index * WORD_SIZE + 4))
    code.emit(add_high, isa.store([total.high], base, index * WORD_SIZE))


def _slot(variable: str, step: int) -> int:
    """The slot that holds a variable at this step of the unrolled loop.

    Each round's new a takes the slot of the old d, and its new e that of the old h. So a to d
    rotate through slots 0 to 3, and e to h through slots 4 to 7.
    """
    ring, age = divmod("abcdefgh".index(variable), 4)
    return 4 * ring + (age - step) % 4


def _describe(registers: _ScheduleRegisters | _RoundRegisters, *names: str) -> str:
    return ", ".join(f"{name} in {getattr(registers, name)}" for name in names)


def _schedule_step(
    code: Thumb2Listing, factors: _Factors, r: _ScheduleRegisters, step: int
) -> _ScheduleRegisters:
    """Compute W[t + step], with the schedule pointer at W[t - 16]. Returns the new naming."""
    code.heading(f"Word t + {step}: {_describe(r, 'w1', 'w2', 'w16')}")
    code.comment("sigma = small_sigma1(w2); w7 then takes the registers of w2")
    small_sigma(code, r.sigma, SMALL_SIGMA1, r.w2, factors.sigma1)
    w7 = r.w2
    _load(code, r.w15, _SCHEDULE_POINTER, step + BLOCK_WORDS - 15)
    _load(code, w7, _SCHEDULE_POINTER, step + BLOCK_WORDS - 7)
    code.comment("w16 += sigma + w7")
    if factors.one is None:
        add(code, r.w16, r.sigma)
        add(code, r.w16, w7)
    else:
        add_two(code, r.w16, r.sigma, w7, factors.one)
    code.comment("w = w16 + small_sigma0(w15)")
    small_sigma(code, r.sigma, SMALL_SIGMA0, r.w15, factors.sigma0)
    _add_and_store(code, r.w16, r.sigma, _SCHEDULE_POINTER, step + BLOCK_WORDS)
    return r._replace(w1=r.w16, w2=r.w1, w16=r.w15, w15=r.w2)


def _round(
    code: Thumb2Listing, slots: _Slots, constants: _Constants, r: _RoundRegisters, step: int
) -> _RoundRegisters:
    code.heading(f"Round t + {step}: {_describe(r, 'a', 'b', 'b_xor_c', 'e')}")
    code.comment("t2 = Maj(a, b, c) = a ^ ((a ^ b) & ~(b ^ c))")
    a_xor_b = r.b
    bitwise(code, "eors", a_xor_b, r.b, r.a)
    bitwise(code, "bics", r.t2, a_xor_b, r.b_xor_c)
    bitwise(code, "eors", r.t2, r.t2, r.a)
    scratch = r.b_xor_c
    code.comment("t2 += big_sigma0(a)")
    add_sigma(code, r.t2, BIG_SIGMA0, r.a, scratch)

    code.comment("t1 = Ch(e, f, g)")
    slots.read(code, scratch, _slot("g", step))
    slots.read(code, r.t1, _slot("f", step))
    choose(code, r.t1, r.e, r.t1, scratch)
    code.comment("t1 += big_sigma1(e)")
    add_sigma(code, r.t1, BIG_SIGMA1, r.e, scratch)
    code.comment("t1 += K + W")
    constants.read(code, scratch, step)
    _load(code, r.e, _SCHEDULE_POINTER, step)
    add(code, r.t1, scratch)
    add(code, r.t1, r.e)

    code.comment("t1 += h; the next e = d + t1; the next a = t2 + t1")
    slots.read(code, scratch, _slot("h", step))
    slots.read(code, r.e, _slot("d", step))
    add(code, r.t1, scratch)
    slots.add_and_write(code, r.e, r.t1, _slot("e", step + 1))
    slots.add_and_write(code, r.t2, r.t1, _slot("a", step + 1))
    return r._replace(a=r.t2, b=r.a, b_xor_c=a_xor_b, t2=scratch)


def _unroll(first: _Registers, step: Callable[[_Registers, int], _Registers]) -> int:
    """Emit steps until every name is back in its first registers. Returns how many that took."""
    registers, count = step(first, 0), 1
    while registers != first:
        registers, count = step(registers, count), count + 1
    return count


def _point_at_schedule(register: int, index: int) -> Instruction:
    """Put the address of W[index] in a register."""
    return isa.compute("add", [register], [SP], VARIABLES_SIZE + index * WORD_SIZE)


def _repeat_until(code: Thumb2Listing, label: str, index: int, stride: int, spare: int) -> None:
    """Advance the schedule pointer by `stride` words, and loop until it is at W[index]."""
    code.emit(isa.compute("add", [_SCHEDULE_POINTER], [_SCHEDULE_POINTER], stride * WORD_SIZE))
    code.emit(_point_at_schedule(spare, index).widened())
    code.emit(isa.compute("cmp", [], [_SCHEDULE_POINTER, spare]))
    code.emit(isa.branch("ne", label))


def _expand_schedule(code: Thumb2Listing, reserved: tuple[int, ...]) -> None:
    code.heading("W[0..15] = the block")
    code.emit(_point_at_schedule(_SCHEDULE_POINTER, 0))
    free = usable_registers(reserved)[2:]
    for done in range(0, 2 * BLOCK_WORDS, len(free)):  # the block's 32 halves
        registers = free[: 2 * BLOCK_WORDS - done]
        code.emit(isa.load_multiple(registers, 1, advances=True))
        code.emit(isa.store_multiple(registers, _SCHEDULE_POINTER, advances=True))

    code.heading(
        f"Compute W[16..{ROUNDS - 1}]. {register_name(_SCHEDULE_POINTER)} points to W[t - 16], "
        "and wN stands for the word N places before the one being computed."
    )
    first = _ScheduleRegisters(*register_pairs(5, reserved))
    factors = _Factors(*usable_registers(reserved)[2 * len(first) :])
    for register, sigma in ((factors.sigma0, SMALL_SIGMA0), (factors.sigma1, SMALL_SIGMA1)):
        set_factor = isa.compute("mov", [register], [], rotation_factor(sigma))
        code.emit(set_factor.described(f"multiplying by this does one rotation of {sigma.name}"))
    if factors.one is not None:
        set_one = isa.compute("mov", [factors.one], [], 1)
        code.emit(set_one.described("with this factor, UMAAL adds three numbers"))
    code.emit(_point_at_schedule(_SCHEDULE_POINTER, 0))
    for pair, age in ((first.w16, 16), (first.w2, 2), (first.w1, 1)):
        _load(code, pair, SP, VARIABLES_SIZE // WORD_SIZE + BLOCK_WORDS - age)
    code.label(".Lschedule", aligned=True)
    stride = _unroll(first, lambda registers, step: _schedule_step(code, factors, registers, step))
    code.heading("Advance t, and repeat until the schedule is complete.")
    _repeat_until(code, ".Lschedule", ROUNDS - BLOCK_WORDS, stride, first.sigma.low)


def _run_rounds(code: Thumb2Listing, slots: _Slots, reserved: tuple[int, ...]) -> None:
    constants = _constants(reserved)
    code.heading(
        f"The rounds. {constants.place} points to K[t], "
        f"and {register_name(_SCHEDULE_POINTER)} to W[t]."
    )
    first = _RoundRegisters(*register_pairs(6, reserved))
    constants.open(code)
    code.emit(_point_at_schedule(_SCHEDULE_POINTER, 0))
    for pair, variable in ((first.b_xor_c, "c"), (first.a, "a"), (first.b, "b"), (first.e, "e")):
        slots.read(code, pair, _slot(variable, 0))
    bitwise(code, "eors", first.b_xor_c, first.b_xor_c, first.b)
    code.label(".Lrounds", aligned=True)
    stride = _unroll(first, lambda registers, step: _round(code, slots, constants, registers, step))
    code.heading("Advance t, and repeat until all rounds are done.")
    constants.advance(code, stride, first.t1.low)
    _repeat_until(code, ".Lrounds", ROUNDS, stride, first.t1.low)


def compression(fpu: bool, reserved: tuple[int, ...] = ()) -> Thumb2Listing:
    code = Thumb2Listing()
    slots: _Slots = _FpuSlots() if fpu else _StackSlots()
    frame.enter(code, frame_size(reserved), reserved)
    slots.open(code, reserved)
    _expand_schedule(code, reserved)
    _run_rounds(code, slots, reserved)
    slots.close(code)
    frame.add_to_state_and_return(code, frame_size(reserved), reserved)
    return aligned(code.lines, every_instruction)
