"""Proves from the linked bytes that each public step gives the oracle's results.

First each contract is discharged, from the lowest layer up. Then each chain of calls is proved,
with the contracts in place of their functions. docs/proofs.md states the claim.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec

from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.cores import Core
from opaquegen.hil.image import Image
from opaquegen.hil.suites import SUITES
from opaquegen.hil.symbolic.callbacks import RANDOM_SOURCE
from opaquegen.hil.symbolic.claims import Chain, SuiteProof
from opaquegen.hil.symbolic.contracts import Contract, Layer, OutOfReach, Subject
from opaquegen.hil.symbolic.machine import Machine
from opaquegen.hil.symbolic.oracle import symbolic_oracle
from opaquegen.hil.verify.steps import faults
from opaquegen.hil.verify.steps.chains import ChainProof, Fault, Layouts
from opaquegen.hil.verify.steps.coverage import login_share
from opaquegen.hil.verify.steps.report import ContractReport, Outcome, StepReport, StepsReport

__all__ = ["contracts_of", "provable", "prove_steps", "subject_of", "suite_proofs"]

_NOT_RUN, _NO_PROOF = "the proof was not run", "no proof is written for them"


def suite_proofs() -> Iterator[SuiteProof]:
    """The `PROOF` of each suite that is a folder with a `proof.py`."""
    for suite in SUITES:
        package = import_module(f"opaquegen.hil.suites.{suite.name}")
        if hasattr(package, "__path__") and find_spec(name := f"{package.__name__}.proof"):
            yield import_module(name).PROOF


def contracts_of(recipe: Recipe) -> list[Contract]:
    """From the lowest layer up."""
    contracts = [each for proof in suite_proofs() for each in proof.contracts(recipe)]
    return sorted(contracts, key=lambda contract: list(Layer).index(contract.layer))


def provable(recipe: Recipe) -> set[str]:
    """The public functions that are in a chain, and the functions that have a contract."""
    chains = (chain for proof in suite_proofs() for chain in proof.chains)
    public = {function for chain in chains for function in _functions(chain)}
    return public | {contract.symbol for contract in contracts_of(recipe)}


def subject_of(
    image: Image,
    core: Core,
    recipe: Recipe,
    proved: Collection[str] = (),
    progress: Callable[[str], None] = lambda _stage: None,
) -> Subject:
    """`proved` names the image's routines and formulas that are proved already."""
    present = {each.symbol: each for each in contracts_of(recipe) if each.symbol in image.symbols}
    subject = Subject(image, core, recipe, present, set(proved), progress)
    hooks = (name for proof in suite_proofs() for name in proof.hooks)
    subject.hooks = [name for name in hooks if name in image.symbols]
    subject.covered.update(*(s.extent for s in image.definitions if s.name in proved))
    return subject


def prove_steps(subject: Subject, only: Collection[str] | None = None) -> StepsReport:
    """Stops at the first failure. `only` names the public functions and contracts to prove."""
    report, proofs = StepsReport(), list(suite_proofs())
    report.assumptions = [f"the hook behind {name} changes nothing" for name in subject.hooks]
    stand_ins = [RANDOM_SOURCE, *(each for proof in proofs for each in proof.stand_ins)]
    public = (operation.function for operation in SUITES.operations.values() if operation.public)
    present = [name for name in public if name in subject.image.symbols]
    wanted = {name for name in (*present, *subject.contracts) if only is None or name in only}
    machine, attempts = Machine(subject.image, subject.core), list[_Attempt]()
    with symbolic_oracle(stand_ins):
        for contract in subject.contracts.values():
            is_wanted = report.ok and contract.symbol in wanted
            report.contracts.append(_discharge(contract, subject, is_wanted))
        for proof, chain in [(each, chain) for each in proofs for chain in each.chains]:
            functions = set(_functions(chain))
            if not (functions & wanted and functions <= set(present)):
                continue
            if report.ok and all(each.outcome != "failed" for each in attempts):
                attempts.append(_attempt(chain, proof.layouts, machine, subject, report))
            else:
                attempts.append(_Attempt(chain, "not proved", _NOT_RUN))
    claimed = provable(subject.recipe)
    for name in present:
        is_left_out = name in claimed and name not in wanted
        own = _step_report(name, attempts, name in claimed)
        if is_left_out and own.outcome != "failed":
            own = StepReport(name, "not proved", _NOT_RUN)
        report.steps.append(own)
    report.covered = subject.covered
    report.login = login_share(subject.image, subject.covered)
    return report


def _discharge(contract: Contract, subject: Subject, is_wanted: bool) -> ContractReport:
    facts = contract.symbol, contract.layer.value, contract.claim
    if contract.proof is None:
        return ContractReport(*facts, "not proved", _NO_PROOF)
    if not is_wanted:
        return ContractReport(*facts, "not proved", _NOT_RUN)
    subject.progress(f"Proving {contract.layer.value}: {contract.symbol}")
    try:
        contract.proof(contract, subject)
    except OutOfReach as reason:
        return ContractReport(*facts, "not proved", str(reason))
    except Unproved as error:
        return ContractReport(*facts, "failed" if subject.own_build else "not proved", str(error))
    subject.proved.add(contract.symbol)
    return ContractReport(*facts, "proved")


@dataclass(frozen=True)
class _Attempt:
    """How the proof of one chain ended."""

    chain: Chain
    outcome: Outcome
    reason: str = ""
    culprit: str | None = None
    sampled: Mapping[tuple[str, str], set[int]] = field(default_factory=dict)
    used: Collection[str] = ()


def _functions(chain: Chain) -> list[str]:
    operations = (SUITES.operations[name] for name in chain.operations)
    return [operation.function for operation in operations if operation.public]


def _attempt(
    chain: Chain, layouts: Layouts, machine: Machine, subject: Subject, report: StepsReport
) -> _Attempt:
    """Adds to the report all but the outcome."""
    operations, used = [SUITES.operations[name] for name in chain.operations], set[str]()
    last = operations[-1].function
    proof = ChainProof(chain, operations, layouts, machine, subject.replacements(used))
    machine.take_coverage()
    try:
        proof.run(lambda done: subject.progress(f"Proving the steps: {last}, sample {done + 1}"))
    except Fault as fault:
        culprit = operations[len(fault.sample) - 1].function
        reason = faults.describe(fault, machine)
        subject.progress(f"Looking for a counterexample: {culprit}")
        example = faults.counterexample(fault, operations, layouts, subject)
        if not (subject.own_build or (example and example.difference)):
            return _Attempt(chain, "not proved", reason, culprit)
        report.counterexample = example
        return _Attempt(chain, "failed", reason, culprit)
    except Unproved as error:
        return _Attempt(chain, "failed" if subject.own_build else "not proved", str(error), last)
    subject.covered |= machine.take_coverage()
    report.paths += proof.paths
    report.assumptions = sorted({*report.assumptions, *proof.assumptions})
    return _Attempt(chain, "proved", sampled=proof.sampled, used=used)


def _step_report(function: str, attempts: Iterable[_Attempt], is_claimed: bool) -> StepReport:
    """A step is proved if every chain that has it is, and one of those lets it succeed."""
    own = [each for each in attempts if function in _functions(each.chain)]
    if blamed := [each for each in own if each.culprit == function]:
        worst = next((each for each in blamed if each.outcome == "failed"), blamed[0])
        return StepReport(function, worst.outcome, worst.reason)
    for attempt in own:
        if attempt.outcome != "proved":
            reason = f"it is proved with {attempt.culprit}" if attempt.culprit else attempt.reason
            return StepReport(function, "not proved", reason)
    if all(each.chain.mismatched for each in own):
        reason = "the step that goes with each is missing" if is_claimed else _NO_PROOF
        return StepReport(function, "not proved", reason)
    sampled: dict[str, list[int]] = {}
    for attempt in own:
        for (owner, name), values in attempt.sampled.items():
            if owner == function:
                sampled[name] = sorted({*sampled.get(name, ()), *values})
    rests_on = sorted({symbol for attempt in own for symbol in attempt.used})
    return StepReport(function, "proved", sampled=sampled, rests_on=rests_on)
