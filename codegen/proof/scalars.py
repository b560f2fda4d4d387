"""What must be proved of the scalar routines. `generate` and `verify` share these lists."""

from collections.abc import Iterator
from functools import partial

from opaquegen.codegen.options import Options
from opaquegen.codegen.proof.case import Case, prove
from opaquegen.codegen.proof.contracts import (
    Implementation,
    Prover,
    any_operand,
    prove_contract,
    require_bound,
)
from opaquegen.codegen.proof.inversion import prove_divsteps, prove_inversion
from opaquegen.codegen.proof.obligations import Obligation, thumb_routine, word_program
from opaquegen.codegen.proof.value import join
from opaquegen.codegen.scalars import divsteps
from opaquegen.codegen.scalars.library import inverts_by_divsteps, scalar_routines
from opaquegen.codegen.scalars.order import PARTLY_REDUCED
from opaquegen.codegen.targets.armv7em.convention import aapcs
from opaquegen.codegen.targets.armv7em.prover.code import Code
from opaquegen.codegen.words.contract import Contract
from opaquegen.reference.scalar import ORDER


def _prove_quotient(contract: Contract, implementation: Implementation) -> None:
    """An estimate has no one right value: its contract bounds the remainder that it leaves."""

    def claim(case: Case) -> None:
        [operand] = contract.operands
        x = any_operand(case, operand)
        q = implementation(case, {operand.name: x})
        require_bound(case, join(x) - join(q) * ORDER, PARTLY_REDUCED)

    prove(claim)


def prover_for(contract: Contract) -> Prover:
    special: dict[str, Prover] = {"sc_quotient": _prove_quotient, "sc_divsteps": prove_divsteps}
    return special.get(contract.name, prove_contract)


def scalars_in_c(options: Options) -> Iterator[Obligation]:
    """The word programs from which C is printed, and the plan that the C of inversion follows."""
    if not options.assembly:
        for routine in scalar_routines(options):
            yield word_program(routine, prover_for(routine.contract))
    if inverts_by_divsteps(options):
        contracts = divsteps.combination().contract, divsteps.shrinking().contract
        claim = f"1 / a (mod l), if {divsteps.STEP_BOUND} divsteps bring g to 0"
        yield Obligation("og_sc_invert", claim, partial(prove_inversion, *contracts))


def scalars_in_assembly(options: Options, code: Code) -> Iterator[Obligation]:
    if options.assembly:
        for contract in (routine.contract for routine in scalar_routines(options)):
            yield thumb_routine(code, contract, aapcs(contract), options.fpu, prover_for(contract))
