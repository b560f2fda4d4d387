"""Streaming verification of ML-DSA and SLH-DSA signatures."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from opaquegen.hil.kit.recorder import BenchRow, Recorder
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.signature.cases import each_set_once, fixed_cases, random_case, typical
from opaquegen.hil.suites.signature.functions import OPERATIONS, PARAMETER_SETS, function_of

_BENCH_SEEDS = range(4)


def _mean(rows: list[BenchRow]) -> BenchRow:
    """The mean of their cycles, and the largest of their stacks."""
    counts = [row.cycles for row in rows if row.cycles is not None]
    profile = sum((Counter(row.profile) for row in rows), Counter[str]())
    return replace(
        max(rows, key=lambda row: row.stack),
        cycles=sum(counts) // len(counts) if counts else None,
        profile={function: cycles // len(rows) for function, cycles in profile.items()},
    )


def _bench(bench: Recorder) -> None:
    """The time of a verification depends on the signature, so each row is a mean."""
    for each in PARAMETER_SETS:
        operation = OPERATIONS[function_of(each)]
        bench.add(_mean([bench.run(operation, typical(each, seed))[0] for seed in _BENCH_SEEDS]))


SUITE = Suite(
    "signature",
    OPERATIONS,
    fixed_cases,
    {"signature": random_case},
    (Scenario("signature", each_set_once, has_secrets=False),),
    Section("signature", _bench),
    folder=Path(__file__).parent,
)
