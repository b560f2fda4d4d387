"""The cost of each step of AuCPace and of each side, without the password hash."""

from random import Random
from typing import Any

from opaquegen.hil.kit.inputs import BENCH_CONTEXT, BENCH_PASSWORD, BENCH_SESSION_ID, BENCH_USER
from opaquegen.hil.kit.recorder import MeteredParty, Recorder, require_equal_keys
from opaquegen.hil.suites.aucpace.script import log_in, make_partial, register
from opaquegen.reference.aucpace import SaltKind


def measure(bench: Recorder) -> None:
    for salt_kind in SaltKind:
        _measure_salt(bench, salt_kind)


def _measure_salt(bench: Recorder, salt_kind: SaltKind) -> None:
    salt, source = f"{salt_kind.name.lower()} salt", Random(0).randbytes
    user: dict[str, Any] = {
        "username": BENCH_USER,
        "password": BENCH_PASSWORD,
        "session_id": BENCH_SESSION_ID,
        "channel_id": BENCH_CONTEXT,
        "salt_kind": salt_kind,
    }
    unlisted = MeteredParty(bench, listed=False)
    full = register(MeteredParty(bench, variant=salt), source, **user)
    partial = make_partial(unlisted, source, full)

    client, server = MeteredParty(bench, variant=salt), MeteredParty(bench, variant=salt)
    require_equal_keys("AuCPace", log_in(client, server, source, full, **user))
    partial_server = MeteredParty(bench, listed=False)
    require_equal_keys("AuCPace", log_in(unlisted, partial_server, source, partial, **user))

    bench.total(f"AuCPace client login, {salt}", *client.steps)
    bench.total(f"AuCPace server login, full, {salt}", *server.steps)
    bench.total(f"AuCPace server login, partial, {salt}", *partial_server.steps)
