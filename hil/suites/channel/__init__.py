"""The channel that follows a login, and `og_derive_key`."""

from pathlib import Path

from opaquegen.hil.calls.script import Caller
from opaquegen.hil.kit.inputs import arbitrary
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.channel import bench, cases
from opaquegen.hil.suites.channel.functions import OPERATIONS
from opaquegen.hil.suites.channel.script import SESSION_KEY, converse

# Between them, these have whole and partial words and blocks, and nothing at all.
_SIZES = ((147, 21), (64, 16), (0, 0))


def _converse(client: Caller, server: Caller) -> None:
    converse(client, server, [(arbitrary("text", a), arbitrary("data", b)) for a, b in _SIZES])


def _derive(call: Caller, _peer: Caller) -> None:
    call("derive_key", size=100, key=SESSION_KEY, label=b"storage key")


SUITE = Suite(
    "channel",
    OPERATIONS,
    cases.fixed_cases,
    cases.RANDOM_CASES,
    (Scenario("channel", _converse), Scenario("derive-key", _derive)),
    Section("channel", bench.measure),
    folder=Path(__file__).parent,
)
