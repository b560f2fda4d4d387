"""What must be proved of Thumb-2 routines and formulas."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.contracts import Prover, prove_contract
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.equivalence import prove_formula
from opaquegen.codegen.proof.obligations import Obligation, claim_of
from opaquegen.codegen.targets.arm.convention import Convention
from opaquegen.codegen.targets.arm.prover.routine import ThumbRoutine
from opaquegen.codegen.targets.armv7em.convention import field_convention
from opaquegen.codegen.targets.armv7em.linkage import chained_routines, wrappers
from opaquegen.codegen.targets.armv7em.prover.formula import ThumbFormula
from opaquegen.codegen.words.contract import Contract


def routine_obligation(
    code: Code,
    contract: Contract,
    convention: Convention,
    fpu: bool,
    prover: Prover = prove_contract,
) -> Obligation:
    prove = partial(prover, contract, ThumbRoutine(code, contract, convention, fpu))
    return Obligation(convention.symbol(contract), claim_of(contract), prove)


def field_obligations(
    linkage: Linkage, code: Code, fpu: bool, reserved: tuple[int, ...] = ()
) -> Iterator[Obligation]:
    """The field routines, and then the formulas, whose proofs rest on those of the routines.

    An earlier release's tree may have routines that no formula calls now. They are proved too.
    """
    needed, callees, symbols = chained_routines(linkage), {}, []
    for name, routine in linkage.field.routines().items():
        contract = routine.contract
        obligation = routine_obligation(code, contract, field_convention(contract, reserved), fpu)
        with suppress(Unproved):  # a missing routine fails its own proof
            callees[code.address_of(obligation.symbol)] = contract
            symbols.append(obligation.symbol)
        if name in needed or obligation.symbol in symbols:
            yield obligation
    for program in (*wrappers(linkage), *linkage.in_assembly):
        prove = partial(prove_formula, program, ThumbFormula(code, program, callees, fpu, reserved))
        claim = f"computes {program.origin}" if program.origin else f"calls {program.name}_regs"
        yield Obligation(program.name, claim, prove, tuple(symbols))
