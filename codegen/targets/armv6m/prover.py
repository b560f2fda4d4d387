"""What must be proved of ARMv6-M routines. The meaning of each instruction is in `arm/prover/`."""

from functools import partial

from opaquegen.codegen.proof.calls import result_of_call
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.contracts import Prover, prove_contract
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.obligations import Obligation, claim_of
from opaquegen.codegen.targets.arm.convention import Behind, Place, aapcs
from opaquegen.codegen.targets.arm.prover.memory import WORD_BYTES, Pointer
from opaquegen.codegen.targets.arm.prover.routine import ThumbRoutine
from opaquegen.codegen.targets.arm.prover.state import State
from opaquegen.codegen.targets.armv6m.convention import subroutine_convention
from opaquegen.codegen.words.contract import Contract
from opaquegen.codegen.words.program import Routine


def subroutine_obligation(code: Code, contract: Contract, reserved: tuple[int, ...]) -> Obligation:
    convention = subroutine_convention(contract, reserved)
    prove = partial(prove_contract, contract, ThumbRoutine(code, contract, convention))
    return Obligation(convention.symbol(contract), claim_of(contract), prove)


def routine_obligation(
    code: Code, routine: Routine, reserved: tuple[int, ...], prover: Prover = prove_contract
) -> Obligation:
    """For a routine that C calls. Its proof applies the contracts of its subroutines."""
    contract, convention = routine.contract, aapcs(routine.contract, reserved)
    callees = {
        subroutine_convention(callee.contract).symbol(callee.contract): callee.contract
        for callee in routine.callees
    }

    def prove() -> None:
        summaries = {code.address_of(symbol): partial(_call, c) for symbol, c in callees.items()}
        prover(contract, ThumbRoutine(code, contract, convention, summaries=summaries))

    return Obligation(convention.symbol(contract), claim_of(contract), prove, tuple(callees))


def _call(contract: Contract, state: State) -> None:
    """Check what a subroutine's convention and contract require, and apply what they promise."""
    convention = subroutine_convention(contract)
    result = _addresses(state, convention.result, contract.result.words)
    operands = {}
    for operand in contract.operands:
        addresses = _addresses(state, convention.operands[operand.name], operand.total_words)
        if set(addresses).intersection(result):
            raise Unproved(f"at {state.case.place}, the result overlaps operand {operand.name}")
        operands[operand.name] = state.load_words(addresses[0], operand.total_words)
    if result[0].region is not state.frame:  # elsewhere, it might be the caller's operand
        raise Unproved(f"at {state.case.place}, the result is not in the frame")
    state.forget_all_but(convention.preserved)
    for address, word in zip(result, result_of_call(state.case, contract, operands), strict=True):
        state.store(address, word)


def _addresses(state: State, place: Place, words: int) -> list[Pointer]:
    assert isinstance(place, Behind)
    if not isinstance(pointer := state.get(place.pointer), Pointer):
        raise Unproved(f"at {state.case.place}, r{place.pointer} holds no address")
    return [pointer + WORD_BYTES * index for index in range(words)]
