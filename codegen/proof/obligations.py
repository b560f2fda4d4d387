"""An obligation is one thing that must be proved of a tree. `generate` and `verify` share them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.proof.contracts import Prover, prove_contract
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.equivalence import prove_formula
from opaquegen.codegen.proof.formulas.field_program import run_field_program
from opaquegen.codegen.proof.word_program import run_word_program
from opaquegen.codegen.words.contract import Contract
from opaquegen.codegen.words.program import Routine
from opaquegen.errors import CheckFailed


@dataclass(frozen=True)
class Obligation:
    symbol: str
    claim: str
    prove: Callable[[], object]
    rests_on: tuple[str, ...] = ()
    """The symbols whose claims this proof takes as true. They have obligations of their own."""

    def failure(self) -> str | None:
        """Run the proof. Return why it fails, if it does."""
        try:
            self.prove()
        except Unproved as error:
            return str(error)
        return None


def require(obligations: Iterable[Obligation]) -> None:
    """Raise `CheckFailed` at the first obligation that cannot be proved."""
    for obligation in obligations:
        if (reason := obligation.failure()) is not None:
            raise CheckFailed(
                f"cannot prove {obligation.symbol}: {reason}.\n"
                f"  The claim is: {obligation.claim}. Correct what generates it, or weaken the "
                "claim. No files were written."
            )


def word_program(routine: Routine, prover: Prover = prove_contract) -> Obligation:
    """The obligation of a routine that is printed as C."""
    prove = partial(prover, routine.contract, partial(run_word_program, routine))
    return Obligation(f"og_{routine.name}", claim_of(routine.contract), prove)


def field_programs(linkage: Linkage) -> Iterator[Obligation]:
    """The obligations of the formulas that are printed as C."""
    for program in linkage.in_c:
        prove = partial(prove_formula, program, partial(run_field_program, program))
        yield Obligation(program.name, f"computes {program.origin}", prove)


def claim_of(contract: Contract) -> str:
    return f"{contract.equation}, {contract.result.bound.name}"
