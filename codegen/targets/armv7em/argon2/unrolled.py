"""The compression function of the `fast` profile.

Each of the four sweeps is a loop of its own, with four mixes in its body, so every place is a
constant offset and each loop fits the 1 KiB flash cache of an STM32F4. The last sweep adds its
results to `out` directly, and does not store them in the frame first.
"""

from collections.abc import Mapping, Sequence

from opaquegen.codegen.kernels.argon2 import REPEATS, SWEEPS, WORD_SIZE, Quarter, Sweep
from opaquegen.codegen.targets.arm.registers import LR, SP, register_name
from opaquegen.codegen.targets.armv7em.argon2 import frame, mixing
from opaquegen.codegen.targets.armv7em.argon2.mixing import WORKING_REGISTERS, Placement
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction, Thumb2Listing

_R_POINTER, _OUT_POINTER = 0, LR


def _offsets(placement: Placement, quarter: Quarter) -> dict[int, int]:
    """For each register that holds half of a word, that half's offset in a block."""
    offsets: dict[int, int] = {}
    for word, place in zip(placement.words.values(), quarter, strict=True):
        offsets |= {word.low: place * WORD_SIZE, word.high: place * WORD_SIZE + 4}
    return offsets


def _emit_and_store(
    code: Thumb2Listing, arithmetic: Sequence[Instruction], results: Mapping[int, int]
) -> Instruction:
    """Emit the arithmetic, and store each result in r once it is final.

    A store between two other instructions takes one cycle, and two stores in a row take three.
    The last instruction's result has nothing to follow it, so its store is returned, not emitted.
    """
    waiting = dict(results)
    for index, instruction in enumerate(arithmetic):
        unfinished = {register for later in arithmetic[index:] for register in later.outputs}
        if finished := [register for register in waiting if register not in unfinished]:
            code.emit(isa.store([finished[0]], _R_POINTER, waiting.pop(finished[0])))
        code.emit(instruction)
    [(register, offset)] = waiting.items()
    return isa.store([register], _R_POINTER, offset)


def _add_to_out(code: Thumb2Listing, results: Mapping[int, int], spare: int) -> Instruction:
    """out ^= the results. Returns the last store, as `_emit_and_store` does.

    Loads are cheapest in runs. At first there is one register to load into, but each store frees
    another, so the runs grow longer.
    """
    waiting, free = list(results), [spare]
    store: list[Instruction] = []
    while waiting:
        terms = dict(zip(waiting, free, strict=False))
        waiting = waiting[len(terms) :]
        code.emit(*(isa.load([term], _OUT_POINTER, results[r]) for r, term in terms.items()))
        for result, term in terms.items():
            free += [instruction.inputs[0] for instruction in store]
            code.emit(*store, isa.compute("eors", [result], [result, term]))
            store = [isa.store([result], _OUT_POINTER, results[result])]
    return store[0]


def _sweep(code: Thumb2Listing, sweep: Sweep, label: str, *, into_out: bool) -> None:
    pointers = [_R_POINTER]
    code.heading(f"{sweep.title}, to which {register_name(_R_POINTER)} points.")
    code.emit(isa.compute("mov", [_R_POINTER], [SP]))
    if into_out:
        pointers.append(_OUT_POINTER)
        code.comment(f"{register_name(_OUT_POINTER)} points to the same place in out.")
        code.emit(isa.load([_OUT_POINTER], SP, frame.OUT_OFFSET))
    code.label(label, aligned=True)

    last_store: list[Instruction] = []  # it waits until after the next mix's loads
    spare = WORKING_REGISTERS[-1]
    for quarter in sweep.quarters:
        before = Placement.leaving(spare)
        code.heading(f"Mix words {', '.join(map(str, quarter))}: {before}")
        for register, offset in _offsets(before, quarter).items():
            code.emit(isa.load([register], _R_POINTER, offset))
        code.emit(*last_store)
        arithmetic, after = mixing.mix(before)
        if into_out:
            code.emit(*arithmetic)
            code.comment(f"out ^= {after}")
            last_store = [_add_to_out(code, _offsets(after, quarter), after.spare)]
        else:
            last_store = [_emit_and_store(code, arithmetic, _offsets(after, quarter))]
        [spare] = last_store[0].inputs

    code.emit(*last_store)
    code.heading(f"Advance, and repeat until all {REPEATS} are done.")
    stride = sweep.stride * WORD_SIZE
    code.emit(*(isa.compute("adds", [pointer], [pointer], stride) for pointer in pointers))
    code.emit(isa.compute("add", [spare], [SP], REPEATS * stride))
    code.emit(isa.compute("cmp", [], [_R_POINTER, spare]), isa.branch("ne", label))


def compression() -> Thumb2Listing:
    code = Thumb2Listing()
    frame.enter(code, chunks_per_turn=4)
    code.emit(*mixing.load_factors())
    for number, sweep in enumerate(SWEEPS, start=1):
        _sweep(code, sweep, f".Lsweep{number}", into_out=sweep is SWEEPS[-1])
    frame.leave(code)
    return aligned(code.lines, every_instruction)
