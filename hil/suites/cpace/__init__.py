"""CPace, on X25519 and on ristretto255."""

from functools import partial
from typing import Any

from opaquegen.hil.kit.inputs import arbitrary
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.cpace import bench, cases
from opaquegen.hil.suites.cpace.functions import OPERATIONS
from opaquegen.hil.suites.cpace.script import ORDERED, STRINGS, SYMMETRIC, Roles, exchange


def _scenario(name: str, suite: str, roles: Roles, misalignment: int = 1) -> Scenario:
    strings: dict[str, Any] = {string: arbitrary(string, 12) for string in STRINGS}
    script = partial(exchange, suite=suite, roles=roles, **strings)
    return Scenario(name, script, misalignment, mirrored=True, strings=STRINGS)


SUITE = Suite(
    "cpace",
    OPERATIONS,
    cases.fixed_cases,
    cases.RANDOM_CASES,
    (
        _scenario("cpace-x25519", "x25519", SYMMETRIC),
        _scenario("cpace-ristretto255", "ristretto255", ORDERED),
        _scenario("cpace-ristretto255-responder", "ristretto255", ORDERED[::-1], misalignment=0),
    ),
    Section("cpace", bench.measure),
)
