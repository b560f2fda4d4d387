"""AuCPace on X25519."""

from functools import partial
from pathlib import Path
from typing import Any

from opaquegen.hil.kit.inputs import arbitrary
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.aucpace import bench, cases
from opaquegen.hil.suites.aucpace.functions import OPERATIONS
from opaquegen.hil.suites.aucpace.script import STRINGS, exchange
from opaquegen.reference.aucpace import Augmentation, SaltKind


def _scenario(salt_kind: SaltKind, augmentation: Augmentation, misalignment: int) -> Scenario:
    strings: dict[str, Any] = {string: arbitrary(string, 16) for string in STRINGS}
    script = partial(exchange, salt_kind=salt_kind, augmentation=augmentation, **strings)
    name = f"aucpace-{salt_kind.name}-{augmentation.name}".lower()
    return Scenario(name, script, misalignment, strings=STRINGS)


SUITE = Suite(
    "aucpace",
    OPERATIONS,
    cases.fixed_cases,
    {"AuCPace exchange": cases.random_exchange},
    (
        _scenario(SaltKind.PLAIN, Augmentation.FULL, misalignment=1),
        _scenario(SaltKind.STRONG, Augmentation.PARTIAL, misalignment=0),
    ),
    Section("aucpace", bench.measure),
    folder=Path(__file__).parent,
)
