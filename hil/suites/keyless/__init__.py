"""The OPAQUE server that asks a key holder, and the holder's own functions."""

from pathlib import Path

from opaquegen.hil.calls.script import Caller
from opaquegen.hil.kit.recorder import Recorder
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.keyless import cases
from opaquegen.hil.suites.keyless.functions import OPERATIONS
from opaquegen.hil.suites.keyless.script import keyless
from opaquegen.reference.known_answers.opaque import ANONYMOUS as KNOWN


def _each_function(call: Caller, _peer: Caller | None = None) -> None:
    account = {"credential_id": KNOWN.credential_id, "keys": KNOWN.server_keys}
    server = keyless(call)
    server("opaque_server_register_start", request=KNOWN.request, **account)
    server(
        "opaque_server_login_start",
        ke1=KNOWN.ke1,
        record=KNOWN.record,
        random=KNOWN.server_login_draws,
        **account,
    )
    call("keyless_holder_oprf_key", **account)
    call("keyless_holder_diffie_hellman", element=KNOWN.request, keys=KNOWN.server_keys)


def _measure(bench: Recorder) -> None:
    """The two steps' rows include their callbacks, which call the holder's functions directly."""
    _each_function(bench.measure)


SUITE = Suite(
    "keyless",
    OPERATIONS,
    cases.fixed_cases,
    {"keyless login": cases.random_login},
    (Scenario("keyless", _each_function),),
    Section("keyless", _measure),
    folder=Path(__file__).parent,
)
