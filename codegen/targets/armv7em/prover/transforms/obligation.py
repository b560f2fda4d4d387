"""Runs a transform from its entry to its return, and compares the result with its definition."""

from functools import cache, partial

from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.obligations import Obligation
from opaquegen.codegen.proof.transforms.claim import check_outputs, claim_of
from opaquegen.codegen.proof.transforms.integers import constant
from opaquegen.codegen.targets.arm.convention import callee_saved
from opaquegen.codegen.targets.arm.prover.syntax import LR, PC, REGISTER_NAMES, SP
from opaquegen.codegen.targets.armv7em.prover.transforms.semantics import execute
from opaquegen.codegen.targets.armv7em.prover.transforms.state import State
from opaquegen.codegen.transforms.definition import Transform

_MOST_INSTRUCTIONS = 50_000  # about five times what a transform takes
_PC_AHEAD = 4


def transform_obligation(transform: Transform, code: Code, reserved: tuple[int, ...]) -> Obligation:
    return Obligation(
        transform.symbol, claim_of(transform), partial(_prove, transform, code, reserved)
    )


def _prove(transform: Transform, code: Code, reserved: tuple[int, ...]) -> None:
    state = State(transform, code, reserved)
    _run(state, code, code.address_of(transform.symbol))
    for register in (*callee_saved(reserved), SP):
        if state.registers[register] != state.on_entry[register]:
            raise Unproved(f"it does not restore {REGISTER_NAMES[register]}")
    check_outputs(transform, state.coefficients())


def _run(state: State, code: Code, address: int) -> None:
    """No branch may depend on a coefficient, so this one path is the path of every input."""
    fetch = cache(code.fetch)
    for _ in range(_MOST_INSTRUCTIONS):
        instruction, following = fetch(address)
        state.registers[PC] = constant(address + _PC_AHEAD)
        try:
            target = execute(state, instruction)
        except Unproved as error:
            raise Unproved(f"at {code.describe(address)}, `{instruction.text}`: {error}") from error
        if target == state.on_entry[LR]:
            return
        if target and instruction.mnemonic == "pop":
            raise Unproved("it does not return to its caller")
        address = target.constant if target else following
    raise Unproved(f"it has not returned after {_MOST_INSTRUCTIONS:,} instructions")
