"""Argon2id (RFC 9106)."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from opaquegen.hil.calls.parameters import counting
from opaquegen.hil.calls.script import Caller
from opaquegen.hil.kit.case import Case, Check, edge_value, known_answer
from opaquegen.hil.kit.inputs import arbitrary, text
from opaquegen.hil.kit.meter import WORK_AREA_SIZE
from opaquegen.hil.kit.near_misses import longest, strings_of, too_long
from opaquegen.hil.kit.recorder import BenchRow, Recorder
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.argon2id.functions import OPERATIONS, Flaw
from opaquegen.reference.known_answers import argon2id as known

_LEAST_COSTS: dict[str, Any] = {"memory_kib": 8, "passes": 1, "lanes": 1}
_STRINGS = ("password", "salt", "secret", "associated_data")
_BAD_COSTS: list[dict[str, Any]] = [
    {"memory_kib": 7},
    {"passes": 0},
    {"lanes": 0},
    {"lanes": 2, "memory_kib": 15},
    {"lanes": 2**29},  # 8 KiB for each lane is 0 in a 32-bit word
]
_GOOD_COSTS: list[dict[str, Any]] = [
    {"passes": 3},
    {"memory_kib": 11},  # rounded down
    {"memory_kib": 12, "passes": 2},
    {"memory_kib": 16, "lanes": 2},
    {"memory_kib": 39, "lanes": 3, "passes": 2},
    {"memory_kib": 520},  # a segment of over 128 blocks needs a second block of addresses
]
_TO_STRETCH: dict[str, Any] = {"in": arbitrary("stretched", 64)}


def _call_each(call: Caller, _peer: Caller) -> None:
    sizes = {"password": 150, "salt": 16, "secret": 8, "associated_data": 8}
    strings = {name: arbitrary(name, size) for name, size in sizes.items()}
    call("argon2id", size=100, memory_kib=16, passes=2, lanes=2, **strings)
    call("argon2id_stretch", **_TO_STRETCH, **_LEAST_COSTS)


def _fixed_cases() -> Iterator[Case]:
    yield known_answer(
        "argon2id",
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
    smallest: dict[str, Any] = {"size": 4, "password": b"", "salt": bytes(8), **_LEAST_COSTS}
    sizes: list[dict[str, Any]] = [
        {"size": size} for size in (3, 4, 63, 64, 65, 96, 97, 255, 256, 1024)
    ]
    # With these passwords the first hash ends just before, at and after the end of a block.
    strings: list[dict[str, Any]] = [{"password": counting(size)} for size in (79, 80, 81, 208)]
    strings += [strings_of(size, _STRINGS) for size in (255, 256, 8192)]
    strings += longest(*_STRINGS) + too_long(*_STRINGS)
    for change in (*sizes, *strings, *_GOOD_COSTS, *_BAD_COSTS):
        yield edge_value("argon2id", **smallest | change)
    for change in ({}, {"memory_kib": 7}):
        yield edge_value("argon2id_stretch", **_TO_STRETCH | _LEAST_COSTS | change)
    observed: list[dict[str, Any]] = [{"flaw": flaw.value} for flaw in Flaw]
    observed += [{"size": 65535}, {"size": 65536}, {"memory_kib": 17, "lanes": 2, "passes": 2}]
    for change in observed:
        yield edge_value("argon2id_observed", **{"size": 32} | _LEAST_COSTS | change)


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
