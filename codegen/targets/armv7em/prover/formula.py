"""Runs a formula's instructions on symbolic elements, with contracts in place of the routines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from opaquegen.codegen.formulas.program import Member, Parameter, Program
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.contracts import Words
from opaquegen.codegen.proof.formulas.elements import Elements
from opaquegen.codegen.proof.formulas.equivalence import Outcome
from opaquegen.codegen.targets.arm.convention import Behind, InRegisters, Place, callee_saved
from opaquegen.codegen.targets.arm.prover.execution import run
from opaquegen.codegen.targets.arm.prover.memory import WORD_BYTES, Item, Pointer, Region
from opaquegen.codegen.targets.arm.prover.state import State
from opaquegen.codegen.targets.armv7em.convention import field_convention
from opaquegen.codegen.words.contract import Contract

_ARGUMENT_REGISTERS = 4


@dataclass(frozen=True)
class ThumbFormula:
    """The `Implementation` of a formula that its symbol in `code` holds, called from C.

    `callees` are the field routines, by address, whose proofs this one rests on. A call to
    anything else, such as another formula, is followed instruction by instruction.
    """

    code: Code
    program: Program
    callees: Mapping[int, Contract]
    fpu: bool = False
    reserved: tuple[int, ...] = ()

    def __call__(self, elements: Elements, inputs: Mapping[Member, Words]) -> Outcome:
        state = State(elements.case, self.code, fpu=self.fpu, reserved=self.reserved)
        words = self.program.field.words
        results = {
            p: Region(p.name, end=WORD_BYTES * words * len(p.members), writable=True)
            for p in self.program.parameters
            if p.is_output
        }
        _pass_arguments(state, [_argument(p, inputs, results) for p in self.program.parameters])
        state.promise_to_preserve(callee_saved(self.reserved))
        summaries = {
            at: partial(_call, elements, contract, self.reserved)
            for at, contract in self.callees.items()
        }
        run(state, self.code.address_of(self.program.name), summaries)
        outputs = {
            member: state.load_words(Pointer(region, WORD_BYTES * words * member.offset), words)
            for parameter, region in results.items()
            for member in parameter.members
        }
        return outputs, state.word(0) if self.program.returned else None


def _argument(
    parameter: Parameter, inputs: Mapping[Member, Words], results: Mapping[Parameter, Region]
) -> Item:
    if parameter.is_output:
        return Pointer(results[parameter])
    words = [word for member in parameter.members for word in inputs[member]]
    if parameter.by_value:
        return words[0]
    same_type = [region for p, region in results.items() if p.type_name == parameter.type_name]
    return Pointer(Region.holding(parameter.name, words, same_type))


def _pass_arguments(state: State, arguments: Sequence[Item]) -> None:
    for register, argument in enumerate(arguments[:_ARGUMENT_REGISTERS]):
        state.set(register, argument)
    for argument in arguments[_ARGUMENT_REGISTERS:]:
        state.frame.content[state.frame.end] = argument
        state.frame.end += WORD_BYTES


def _call(elements: Elements, contract: Contract, reserved: tuple[int, ...], state: State) -> None:
    convention = field_convention(contract, reserved)
    operands = {
        operand.name: _read(state, convention.operands[operand.name], operand.total_words)
        for operand in contract.operands
    }
    result = elements.call(contract, operands)
    state.forget_all_but(convention.preserved)
    assert isinstance(convention.result, InRegisters)
    for register, word in zip(convention.result.registers, result, strict=True):
        state.set(register, word)


def _read(state: State, place: Place, count: int) -> Words:
    if isinstance(place, Behind):
        return state.load_words(state.get(place.pointer), count)
    return [state.word(register) for register in place.registers]
