"""The proofs that scalar arithmetic needs beyond those of ordinary contracts."""

from collections.abc import Iterator
from functools import partial

from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.parts.scalar import divsteps
from opaquegen.codegen.parts.scalar.inversion_proof import prove_divsteps, prove_inversion
from opaquegen.codegen.parts.scalar.library import inverts_by_divsteps
from opaquegen.codegen.parts.scalar.order import PARTLY_REDUCED
from opaquegen.codegen.proof.case import Case, prove
from opaquegen.codegen.proof.contracts import (
    Implementation,
    Prover,
    any_operand,
    prove_contract,
    require_bound,
)
from opaquegen.codegen.proof.obligations import Obligation
from opaquegen.codegen.proof.symbolic import join
from opaquegen.codegen.words.contract import Contract
from opaquegen.reference.scalar import ORDER


def _prove_quotient(contract: Contract, implementation: Implementation) -> None:
    """Several estimates are acceptable, so this proves a bound on the remainder x - q * l."""

    def claim(case: Case) -> None:
        [operand] = contract.operands
        x = any_operand(case, operand)
        q = implementation(case, {operand.name: x})
        require_bound(case, join(x) - join(q) * ORDER, PARTLY_REDUCED)

    prove(claim)


def prover_for(contract: Contract) -> Prover:
    special: dict[str, Prover] = {"sc_quotient": _prove_quotient, "sc_divsteps": prove_divsteps}
    return special.get(contract.name, prove_contract)


def inversion_obligations(recipe: Recipe) -> Iterator[Obligation]:
    """That the routines give an inverse when called as `og_scalar_inversion.c` calls them."""
    if inverts_by_divsteps(recipe):
        contracts = divsteps.combination().contract, divsteps.shrinking().contract
        claim = f"1 / a (mod l), if {divsteps.STEP_BOUND} divsteps bring g to 0"
        yield Obligation("og_sc_invert", claim, partial(prove_inversion, *contracts))
