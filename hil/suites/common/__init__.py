"""What every tree has: `og_wipe`. Its C also serves the arguments of all other suites."""

from collections.abc import Iterator
from pathlib import Path

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Number
from opaquegen.hil.kit.case import Case, edge_value
from opaquegen.hil.kit.suite import Scenario, Suite

_WIPE = Operation(
    "wipe",
    "opaquegen/common.h",
    (Output("secret", "size", "void"), Number("size", limit=1024, type="size_t")),
    lambda size: {"secret": bytes(size)},
    returns_status=False,
)


def _fixed_cases() -> Iterator[Case]:
    for size in (0, 1, 3, 4, 33, 257):
        yield edge_value("wipe", size=size)


SUITE = Suite(
    "common",
    by_name(_WIPE),
    _fixed_cases,
    scenarios=(Scenario("common", lambda call, _peer: call("wipe", size=33)),),
    folder=Path(__file__).parent,
)
