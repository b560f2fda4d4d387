"""The cost of each step of OPAQUE and of each side, without key stretching."""

from random import Random

from opaquegen.hil.kit.inputs import BENCH_CONTEXT, BENCH_PASSWORD, BENCH_USER
from opaquegen.hil.kit.recorder import MeteredParty, Recorder, require_equal_keys
from opaquegen.hil.suites.opaque.functions import NO_STRETCH
from opaquegen.hil.suites.opaque.script import log_in, make_keys, register


def measure(bench: Recorder) -> None:
    source = Random(0).randbytes
    client, server = MeteredParty(bench), MeteredParty(bench)
    keys = make_keys(bench.measure, source, context=BENCH_CONTEXT)
    account = (keys, BENCH_USER, BENCH_PASSWORD)
    record = register(client, server, source, *account, context=BENCH_CONTEXT)
    session_keys = log_in(client, server, source, record, *account, context=BENCH_CONTEXT)
    require_equal_keys("OPAQUE", session_keys)

    for side, party, callbacks in (("client", client, (NO_STRETCH,)), ("server", server, ())):
        registration, login = party.steps[:2], party.steps[2:]
        bench.total(f"OPAQUE {side} registration", *registration, also_links=callbacks)
        bench.total(f"OPAQUE {side} login", *login, also_links=callbacks)
        bench.total(f"OPAQUE {side}, both", *party.steps, also_links=callbacks)
