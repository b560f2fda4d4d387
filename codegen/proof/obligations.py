"""What must be proved of a tree. `generate` and `verify` share this list."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain

from opaquegen.codegen.fields.pseudo_mersenne.routines import field_routines
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.proof.contracts import Prover, prove_contract
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.equivalence import prove_formula
from opaquegen.codegen.proof.formulas.field_program import run_field_program
from opaquegen.codegen.proof.word_program import run_word_program
from opaquegen.codegen.targets.armv7em.convention import Convention, field_convention
from opaquegen.codegen.targets.armv7em.prover.code import Code
from opaquegen.codegen.targets.armv7em.prover.formula import ThumbFormula
from opaquegen.codegen.targets.armv7em.prover.listing import Listing
from opaquegen.codegen.targets.armv7em.prover.routine import ThumbRoutine
from opaquegen.codegen.words.contract import Contract
from opaquegen.codegen.words.program import Routine
from opaquegen.errors import CheckFailed

_proved: set[frozenset[tuple[str, str]]] = set()


@dataclass(frozen=True)
class Obligation:
    symbol: str
    claim: str
    prove: Callable[[], object]

    def failure(self) -> str | None:
        """Run the proof. Return why it fails, if it does."""
        try:
            self.prove()
        except Unproved as error:
            return str(error)
        return None


def require(files: Mapping[str, str], *obligations: Iterable[Obligation]) -> None:
    """Refuse the files unless all is proved. A process proves the same text only once."""
    if (text := frozenset(files.items())) in _proved:
        return
    for obligation in chain(*obligations):
        if (reason := obligation.failure()) is not None:
            raise CheckFailed(
                f"cannot prove {obligation.symbol}: {reason}.\n"
                f"  The claim is: {obligation.claim}. Correct what generates it, or weaken the "
                "claim. No files were written."
            )
    _proved.add(text)


def listing_of(files: Mapping[str, str]) -> Listing:
    return Listing(text for path, text in files.items() if path.endswith(".S"))


def word_program(routine: Routine, prover: Prover = prove_contract) -> Obligation:
    """For a routine that is printed as C."""
    prove = partial(prover, routine.contract, partial(run_word_program, routine))
    return Obligation(f"og_{routine.name}", _claim(routine.contract), prove)


def thumb_routine(
    code: Code,
    contract: Contract,
    convention: Convention,
    fpu: bool,
    prover: Prover = prove_contract,
) -> Obligation:
    prove = partial(prover, contract, ThumbRoutine(code, contract, convention, fpu))
    return Obligation(convention.symbol(contract), _claim(contract), prove)


def field_in_c(linkage: Linkage) -> Iterator[Obligation]:
    """The word programs and field programs from which C is printed."""
    if not linkage.wrappers:
        routines = field_routines(linkage.modulus)
        yield from (word_program(routines[name]) for name in linkage.callable_from_c)
    for program in linkage.in_c:
        prove = partial(prove_formula, program, partial(run_field_program, program))
        yield Obligation(program.name, f"computes {program.origin}", prove)


def field_in_assembly(linkage: Linkage, code: Code, fpu: bool) -> Iterator[Obligation]:
    """The field routines, and then the formulas, whose proofs rest on those of the routines."""
    callees = {}
    for name in linkage.private:
        contract = field_routines(linkage.modulus)[name].contract
        obligation = thumb_routine(code, contract, field_convention(contract), fpu)
        with suppress(Unproved):  # a missing routine fails its own proof
            callees[code.address_of(obligation.symbol)] = contract
        yield obligation
    for program in (*linkage.wrappers, *linkage.in_assembly):
        prove = partial(prove_formula, program, ThumbFormula(code, program, callees, fpu))
        claim = f"computes {program.origin}" if program.origin else f"calls {program.name}_regs"
        yield Obligation(program.name, claim, prove)


def _claim(contract: Contract) -> str:
    return f"{contract.equation}, {contract.result.bound.name}"
