"""What loads and stores do."""

from collections.abc import Sequence

from opaquegen.codegen.proof.symbolic import Symbolic
from opaquegen.codegen.targets.arm.prover.memory import WORD_BYTES, Item
from opaquegen.codegen.targets.arm.prover.state import State
from opaquegen.codegen.targets.arm.prover.syntax import (
    PC,
    SP,
    Address,
    Argument,
    Immediate,
    Register,
    RegisterList,
)

_WORDS_MOVED = {"ldr": 1, "str": 1, "ldrd": 2, "strd": 2}
_UPWARDS = ("ldm", "ldmia", "stm", "stmia")
_DOWNWARDS = ("ldmdb", "stmdb")
_ON_THE_STACK = {"push": "stmdb", "pop": "ldm"}


def transfer(state: State, mnemonic: str, arguments: Sequence[Argument]) -> bool:
    """Carry out a load or a store, and return whether the instruction was one."""
    if mnemonic in _ON_THE_STACK:
        mnemonic, arguments = _ON_THE_STACK[mnemonic], [Register(SP, writeback=True), *arguments]
    count = _WORDS_MOVED.get(mnemonic, 0)
    registers = [
        argument.number for argument in arguments[:count] if isinstance(argument, Register)
    ]
    match arguments[count:]:
        case [Address(base, offset, writeback)] if registers:
            step = offset if writeback else None
        case [Address(base, 0, False), Immediate(step)] if registers:
            offset = 0
        case [Register(base, writeback), RegisterList(numbers)] if (
            mnemonic in _UPWARDS + _DOWNWARDS
        ):
            registers = list(numbers)
            size = WORD_BYTES * len(numbers) * (1 if mnemonic in _UPWARDS else -1)
            offset, step = min(size, 0), size if writeback else None
        case _:
            return False
    loads = mnemonic.startswith("ld")
    unpredictable = (
        SP in registers
        or (step is not None and base in registers)
        or (loads and len(set(registers)) < len(registers))
    )
    if not unpredictable:
        _move_words(state, registers, base, offset, step, loads=loads)
    return not unpredictable


def _move_words(
    state: State, registers: Sequence[int], base: int, offset: int, step: int | None, *, loads: bool
) -> None:
    # As a base, pc is the aligned address four bytes past the instruction.
    start: Item = Symbolic.of(state.address + 4 & ~3) if base == PC else state.get(base)
    places = {start + (offset + WORD_BYTES * i): r for i, r in enumerate(registers)}
    # No interrupt comes between an access and its writeback, so a push may store below sp.
    if loads:
        loaded = {register: state.load(place) for place, register in places.items()}
    if step is not None:
        state.set(base, start + step)
    if not loads:
        for place, register in places.items():
            state.store(place, state.get(register))
        return
    for register, item in loaded.items():
        if register == PC:
            state.next = item
        else:
            state.set(register, item)
