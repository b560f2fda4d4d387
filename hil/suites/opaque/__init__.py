"""OPAQUE (RFC 9807), and the OPRF inside it (RFC 9497)."""

from functools import partial
from pathlib import Path
from typing import Any

from opaquegen.hil.calls.script import Caller, Script
from opaquegen.hil.kit.inputs import arbitrary
from opaquegen.hil.kit.suite import Scenario, Section, Suite, VectorFormat
from opaquegen.hil.suites.opaque import bench, cases, oprf_vectors, vectors
from opaquegen.hil.suites.opaque.functions import OPERATIONS
from opaquegen.hil.suites.opaque.script import STRINGS, exchange


def _with_lengths(identities: int, others: int) -> Script:
    sizes = {name: identities if name.endswith("identity") else others for name in STRINGS}
    strings: dict[str, Any] = {name: arbitrary(name, size) for name, size in sizes.items()}
    return partial(exchange, **strings)


def _stretch_identity(call: Caller, _peer: Caller) -> None:
    call("stretch_identity", **{"in": arbitrary("stretched", 64)})


SUITE = Suite(
    "opaque",
    OPERATIONS,
    cases.fixed_cases,
    {"OPAQUE exchange": cases.random_exchange},
    (
        Scenario("stretch-identity", _stretch_identity),
        Scenario("opaque", _with_lengths(0, 9), strings=STRINGS),
        Scenario("opaque-long", _with_lengths(20, 300), misalignment=0, strings=STRINGS),
    ),
    Section("opaque", bench.measure),
    (
        VectorFormat("an OPAQUE vector", ("config", "inputs"), vectors.cases),
        VectorFormat("an OPRF suite", ("identifier", "vectors"), oprf_vectors.cases),
    ),
    folder=Path(__file__).parent,
)
