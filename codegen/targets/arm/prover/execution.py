"""Follows a function from its first instruction to its return."""

from collections.abc import Callable, Mapping

from opaquegen.codegen.proof.code import ParsedInstruction
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.symbolic import Symbolic
from opaquegen.codegen.targets.arm.prover.arithmetic import compute
from opaquegen.codegen.targets.arm.prover.memory import Pointer
from opaquegen.codegen.targets.arm.prover.state import State
from opaquegen.codegen.targets.arm.prover.syntax import LR, PC, Immediate, Register
from opaquegen.codegen.targets.arm.prover.transfers import transfer
from opaquegen.codegen.words.contract import WORD_MASK

_MOST_STEPS = 20_000
_THUMB_BIT = 1

Summaries = Mapping[int, Callable[[State], None]]
"""By address, the routines whose contracts are applied in place of running their code."""


def run(state: State, address: int, summaries: Summaries | None = None) -> None:
    """Execute from `address` until control is back with the caller."""
    state.next = Symbolic.of(address | _THUMB_BIT)
    for _ in range(_MOST_STEPS):
        if state.next == state.return_address:
            state.require_preserved()
            return
        target = state.next
        if isinstance(target, Pointer) or not target.is_constant or not target.low & _THUMB_BIT:
            raise Unproved(f"{state.case.place} jumps to something that is no Thumb address")
        address = target.low - _THUMB_BIT
        if summaries and address in summaries:
            state.next = state.get(LR)
            summaries[address](state)
        else:
            step(state, address)
    raise Unproved(f"it has not returned after {_MOST_STEPS} instructions")


def step(state: State, address: int) -> None:
    """Execute the one instruction at `address`."""
    instruction, following = state.code.fetch(address)
    state.address, state.next = address, Symbolic.of(following | _THUMB_BIT)
    state.case.place = f"`{instruction.text}` ({state.code.describe(address)})"
    mnemonic, arguments = instruction.mnemonic, instruction.arguments
    if not (
        _branch(state, instruction)
        or _add_pc(state, instruction)
        or transfer(state, mnemonic, arguments)
        or compute(state, mnemonic, arguments)
    ):
        raise Unproved(f"the checker does not know {state.case.place}")


def _branch(state: State, instruction: ParsedInstruction) -> bool:
    match instruction.mnemonic, instruction.arguments:
        case "nop", []:
            pass
        case "bx", [Register(source)]:
            state.next = state.get(source)
        case "b" | "bl" | "beq" | "bne" as mnemonic, [Immediate(target)]:
            if mnemonic == "bl":
                state.set(LR, state.next)
            if mnemonic in ("b", "bl") or _zero_flag(state) == (mnemonic == "beq"):
                state.next = Symbolic.of(target | _THUMB_BIT)
        case _:
            return False
    return True


def _add_pc(state: State, instruction: ParsedInstruction) -> bool:
    """The one use of pc as data: it turns a constant's distance from here into its address."""
    match instruction.mnemonic, instruction.arguments:
        case "add", [Register(target), Register(source)] if source == PC:
            distance = state.word(target)
            if distance.is_constant:
                state.set(target, Symbolic.of(distance.low + state.address + 4 & WORD_MASK))
            return distance.is_constant
    return False


def _zero_flag(state: State) -> bool:
    if state.tested is None or not state.tested.is_constant:
        raise Unproved(f"{state.case.place} branches on something other than a loop count")
    return state.tested.low == 0
