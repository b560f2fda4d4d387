"""The compression function of the `fast` profile.

It expands the whole schedule, then runs the rounds. Neither loop moves a value between registers:
a step renames them, and steps are unrolled until every name is back in its first register. That
takes four, which keeps the round loop within the 1 KiB flash cache of an STM32F4.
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
from opaquegen.codegen.targets.armv7em.sha512 import frame
from opaquegen.codegen.targets.armv7em.sha512.frame import VARIABLES_SIZE, WORD_SIZE
from opaquegen.codegen.targets.armv7em.sha512.listing import Listing
from opaquegen.codegen.targets.armv7em.sha512.pairs import (
    Pair,
    add,
    add_sigma,
    bitwise,
    choose,
    register_pairs,
)

FRAME_SIZE = VARIABLES_SIZE + ROUNDS * WORD_SIZE
_CONSTANT_POINTER, _SCHEDULE_POINTER = "r12", "lr"
_Registers = TypeVar("_Registers")


class _ScheduleRegisters(NamedTuple):
    """wN holds W[t - N]."""

    w7: Pair
    scratch: Pair
    w1: Pair
    w2: Pair
    w15: Pair
    w16: Pair


class _RoundRegisters(NamedTuple):
    e: Pair
    t1: Pair
    a: Pair
    b: Pair
    b_xor_c: Pair
    t2: Pair


class _Slots(Protocol):
    """Where the eight working variables are kept."""

    def open(self, code: Listing) -> None:
        """Fill the slots from the state at r0."""

    def read(self, code: Listing, pair: Pair, slot: int) -> None: ...

    def add_and_write(self, code: Listing, total: Pair, term: Pair, slot: int) -> None: ...

    def close(self, code: Listing) -> None:
        """Leave the variables in the frame."""


class _StackSlots:
    def open(self, code: Listing) -> None:
        frame.copy_state_to_frame(code)

    def read(self, code: Listing, pair: Pair, slot: int) -> None:
        _load(code, pair, "sp", slot)

    def add_and_write(self, code: Listing, total: Pair, term: Pair, slot: int) -> None:
        _add_and_store(code, total, term, "sp", slot)

    def close(self, code: Listing) -> None:
        """They are there already."""


class _FpuSlots:
    """s0-s15. Moves need no grouping, which saves two cycles a round."""

    def open(self, code: Listing) -> None:
        code.emit("vldmia", "r0", "{s0-s15}")

    def read(self, code: Listing, pair: Pair, slot: int) -> None:
        code.emit("vmov", *pair, f"s{2 * slot}", f"s{2 * slot + 1}")

    def add_and_write(self, code: Listing, total: Pair, term: Pair, slot: int) -> None:
        add(code, total, term)
        code.emit("vmov", f"s{2 * slot}", f"s{2 * slot + 1}", *total)

    def close(self, code: Listing) -> None:
        code.emit("vstmia", "sp", "{s0-s15}")


def _load(code: Listing, pair: Pair, base: str, index: int) -> None:
    """Single loads in a row overlap, which LDRD does not."""
    code.load(pair.high, base, index * WORD_SIZE)
    code.load(pair.low, base, index * WORD_SIZE + 4)


def _add_and_store(code: Listing, total: Pair, term: Pair, base: str, index: int) -> None:
    """A store takes one cycle if no other access follows it at once."""
    code.combine("adds", total.low, total.low, term.low)
    code.store(total.low, base, index * WORD_SIZE + 4)
    code.combine("adcs", total.high, total.high, term.high)
    code.store(total.high, base, index * WORD_SIZE)


def _slot(variable: str, step: int) -> int:
    """a-d and e-h are two rings: a new a takes the slot of the old d, and a new e that of h."""
    ring, age = divmod("abcdefgh".index(variable), 4)
    return 4 * ring + (age - step) % 4


def _describe(registers: _ScheduleRegisters | _RoundRegisters, *names: str) -> str:
    return ", ".join(f"{name} in {getattr(registers, name)}" for name in names)


def _schedule_step(code: Listing, r: _ScheduleRegisters, step: int) -> _ScheduleRegisters:
    """The schedule pointer is at W[t - 16] for the loop's first step."""
    code.heading(f"Word t + {step}: {_describe(r, 'w1', 'w2', 'w16')}")
    code.comment("w16 += small_sigma1(w2)")
    add_sigma(code, r.w16, SMALL_SIGMA1, r.w2, r.scratch)
    code.comment("w16 += small_sigma0(w15)")
    _load(code, r.w15, _SCHEDULE_POINTER, step + BLOCK_WORDS - 15)
    _load(code, r.w7, _SCHEDULE_POINTER, step + BLOCK_WORDS - 7)
    add_sigma(code, r.w16, SMALL_SIGMA0, r.w15, r.scratch)
    code.comment("w = w16 + w7")
    _add_and_store(code, r.w16, r.w7, _SCHEDULE_POINTER, step + BLOCK_WORDS)
    return r._replace(w1=r.w16, w2=r.w1, w16=r.w15, w15=r.w2)


def _round(code: Listing, slots: _Slots, r: _RoundRegisters, step: int) -> _RoundRegisters:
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
    _load(code, scratch, _CONSTANT_POINTER, step)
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
    """Emit steps until the renaming comes full circle. Returns how many that took."""
    registers, count = step(first, 0), 1
    while registers != first:
        registers, count = step(registers, count), count + 1
    return count


def _repeat_until(code: Listing, label: str, index: int, stride: int, spare: str) -> None:
    """Advance the schedule pointer by `stride` words, and loop until it is at W[index]."""
    code.emit("add.w", _SCHEDULE_POINTER, _SCHEDULE_POINTER, f"#{stride * WORD_SIZE}")
    code.emit("add.w", spare, "sp", f"#{VARIABLES_SIZE + index * WORD_SIZE}")
    code.emit("cmp", _SCHEDULE_POINTER, spare, narrow=True)
    code.emit("bne.w", label)


def _expand_schedule(code: Listing) -> None:
    code.heading("W[0..15] = the block")
    code.emit("add.w", _SCHEDULE_POINTER, "sp", f"#{VARIABLES_SIZE}")
    for last in ("r12", "r12", "r11"):  # 11 + 11 + 10 words
        code.emit("ldm", "r1!", f"{{r2-{last}}}")
        code.emit("stm", f"{_SCHEDULE_POINTER}!", f"{{r2-{last}}}")

    code.heading(f"W[16..{ROUNDS - 1}]. {_SCHEDULE_POINTER} is at W[t - 16]; wN is W[t - N].")
    first = _ScheduleRegisters(*register_pairs(6))
    code.emit("add.w", _SCHEDULE_POINTER, "sp", f"#{VARIABLES_SIZE}")
    for pair, age in ((first.w16, 16), (first.w2, 2), (first.w1, 1)):
        _load(code, pair, "sp", VARIABLES_SIZE // WORD_SIZE + BLOCK_WORDS - age)
    code.align()
    code.label(".Lschedule")
    stride = _unroll(first, lambda registers, step: _schedule_step(code, registers, step))
    code.heading("On to the next words")
    _repeat_until(code, ".Lschedule", ROUNDS - BLOCK_WORDS, stride, first.scratch.low)


def _run_rounds(code: Listing, slots: _Slots) -> None:
    code.heading(f"The rounds. {_CONSTANT_POINTER} is at K[t] and {_SCHEDULE_POINTER} at W[t].")
    first = _RoundRegisters(*register_pairs(6))
    frame.point_at_constants(code, _CONSTANT_POINTER)
    code.emit("add.w", _SCHEDULE_POINTER, "sp", f"#{VARIABLES_SIZE}")
    for pair, variable in ((first.b_xor_c, "c"), (first.a, "a"), (first.b, "b"), (first.e, "e")):
        slots.read(code, pair, _slot(variable, 0))
    bitwise(code, "eors", first.b_xor_c, first.b_xor_c, first.b)
    code.align()
    code.label(".Lrounds")
    stride = _unroll(first, lambda registers, step: _round(code, slots, registers, step))
    code.heading("On to the next rounds")
    code.emit("add.w", _CONSTANT_POINTER, _CONSTANT_POINTER, f"#{stride * WORD_SIZE}")
    _repeat_until(code, ".Lrounds", ROUNDS, stride, first.t1.low)


def compression(fpu: bool) -> Listing:
    code = Listing()
    slots: _Slots = _FpuSlots() if fpu else _StackSlots()
    frame.enter(code, FRAME_SIZE)
    slots.open(code)
    _expand_schedule(code)
    _run_rounds(code, slots)
    slots.close(code)
    frame.add_to_state_and_return(code, FRAME_SIZE)
    return code
