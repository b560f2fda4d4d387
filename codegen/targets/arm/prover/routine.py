"""Runs a routine's instructions under its calling convention."""

from collections.abc import Mapping
from dataclasses import dataclass

from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.contracts import Words
from opaquegen.codegen.targets.arm.convention import Behind, Convention
from opaquegen.codegen.targets.arm.prover.execution import Summaries, run
from opaquegen.codegen.targets.arm.prover.memory import WORD_BYTES, Pointer, Region
from opaquegen.codegen.targets.arm.prover.state import State
from opaquegen.codegen.words.contract import Contract


@dataclass(frozen=True)
class ThumbRoutine:
    """The `Implementation` of a contract that its symbol in `code` holds."""

    code: Code
    contract: Contract
    convention: Convention
    fpu: bool = False
    summaries: Summaries | None = None

    def __call__(self, case: Case, operands: Mapping[str, Words]) -> Words:
        state = State(case, self.code, fpu=self.fpu, reserved=self.convention.reserved)
        result, size = self.convention.result, self.contract.result.words
        output = Region("the result", end=WORD_BYTES * size, writable=True)
        if isinstance(result, Behind):
            state.set(result.pointer, Pointer(output))
        overlay = [output] if self.convention.result_may_be_operand else []
        for name, place in self.convention.operands.items():
            if isinstance(place, Behind):
                state.set(place.pointer, Pointer(Region.holding(name, operands[name], overlay)))
            else:
                for register, word in zip(place.registers, operands[name], strict=True):
                    state.set(register, word)
        state.promise_to_preserve(self.convention.preserved)
        run(state, self.code.address_of(self.convention.symbol(self.contract)), self.summaries)
        case.place = "the caller"
        if isinstance(result, Behind):
            return state.load_words(Pointer(output), size)
        return [state.word(register) for register in result.registers]
