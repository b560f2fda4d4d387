"""Argon2id (RFC 9106)."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from opaquegen.hil.calls.script import Caller
from opaquegen.hil.kit.case import Case, Check, edge_value, known_answer
from opaquegen.hil.kit.inputs import arbitrary, text
from opaquegen.hil.kit.meter import WORK_AREA_SIZE
from opaquegen.hil.kit.recorder import BenchRow, Recorder
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.argon2id.functions import OPERATIONS
from opaquegen.reference.known_answers import argon2id as known

_LEAST_COSTS: dict[str, Any] = {"memory_kib": 8, "passes": 1, "lanes": 1}
_TO_STRETCH: dict[str, Any] = {"in": arbitrary("stretched", 64)}


def _call_each(call: Caller, _peer: Caller) -> None:
    sizes = {"password": 150, "salt": 16, "secret": 8, "associated_data": 8}
    strings = {name: arbitrary(name, size) for name, size in sizes.items()}
    call("argon2id", size=100, memory_kib=16, passes=2, lanes=2, **strings)
    call("argon2id_stretch", **_TO_STRETCH, **_LEAST_COSTS)


def _fixed_cases() -> Iterator[Case]:
    yield known_answer(
        "argon2id",
        memory=(known.MEMORY_KIB + 1) * 1024,
        size=len(known.TAG),
        password=known.PASSWORD,
        salt=known.SALT,
        secret=known.SECRET,
        associated_data=known.ASSOCIATED_DATA,
        memory_kib=known.MEMORY_KIB,
        passes=known.PASSES,
        lanes=known.LANES,
        published={"out": known.TAG},
    )
    smallest = {"size": 4, "password": b"", "salt": bytes(8), **_LEAST_COSTS}
    for change in ({}, {"size": 65}, {"size": 3}, {"memory_kib": 7}, {"passes": 0}, {"lanes": 0}):
        yield edge_value("argon2id", **smallest | change)
    for change in ({}, {"memory_kib": 7}):
        yield edge_value("argon2id_stretch", **_TO_STRETCH | _LEAST_COSTS | change)


def _random_case(check: Check, random: Random) -> None:
    check(
        "argon2id",
        size=random.randint(4, 100),
        password=text(random),
        salt=random.randbytes(random.randint(8, 32)),
        memory_kib=random.randint(8, 10),  # a board with 32 KiB has room for no more
        passes=random.randint(1, 2),
        lanes=1,
    )


def _bench(bench: Recorder) -> None:
    """Two runs that differ only in their passes give the cost of a pass without the fixed part."""
    kib, more_passes = WORK_AREA_SIZE // 1024, 2

    def stretch(passes: int) -> BenchRow:
        costs = {"memory_kib": kib, "passes": passes, "lanes": 1}
        row, _ = bench.run(OPERATIONS["argon2id_stretch"], _TO_STRETCH | costs)
        return row

    short, long = stretch(1), stretch(1 + more_passes)
    bench.add(short, f"{kib} KiB, 1 pass")
    cycles = None
    if long.cycles is not None and short.cycles is not None:
        cycles = round((long.cycles - short.cycles) / (more_passes * kib))
    bench.add(BenchRow("Argon2id per KiB and pass", cycles, long.stack, long.functions))


SUITE = Suite(
    "argon2id",
    OPERATIONS,
    _fixed_cases,
    {"Argon2id": _random_case},
    (Scenario("argon2id", _call_each),),
    Section("argon2id", _bench, last=True),
    folder=Path(__file__).parent,
)
