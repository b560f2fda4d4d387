"""The soak test as a stream of cases, a few rounds each, so that memory stays constant."""

from collections.abc import Iterator
from functools import partial

from opaquegen.hil.kit.case import Case, Check, Origin
from opaquegen.hil.runner.report import Report

ROUNDS_PER_CALL = 5

_PASSES = {"status": 0}


def soak_case_count(rounds: int) -> int:
    return -(-rounds // ROUNDS_PER_CALL) + 2


def soak_cases(rounds: int, report: Report) -> Iterator[Case]:
    """Each case needs the one before it, so the stream ends at the first failure."""
    chain = b""

    def start(check: Check) -> None:
        nonlocal chain
        chain = check("soak_start", seed=str(report.seed).encode())["out"]

    def advance(count: int, check: Check) -> None:
        nonlocal chain
        chain = check("soak_rounds", chain=chain, count=count, published=_PASSES)["out"]

    def finish(check: Check) -> None:
        report.soak_digest = check("soak_finish", chain=chain, published=_PASSES)["digest"]

    def all_cases() -> Iterator[Case]:
        yield Case("start of the soak test", Origin.RANDOM, start)
        for done in range(0, rounds, ROUNDS_PER_CALL):
            count = min(ROUNDS_PER_CALL, rounds - done)
            name = f"soak rounds {done + 1} to {done + count}"
            yield Case(name, Origin.RANDOM, partial(advance, count))
        yield Case("end of the soak test", Origin.RANDOM, finish)

    failed_before = report.failed
    for case in all_cases():
        if report.failed > failed_before:
            return
        yield case
