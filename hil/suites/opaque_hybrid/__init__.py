"""OPAQUE's hybrid login, with ML-KEM-768."""

from opaquegen.hil.kit.inputs import BENCH_CONTEXT, BENCH_PASSWORD, BENCH_USER
from opaquegen.hil.kit.recorder import MeteredParty, Recorder, require_equal_keys
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.opaque.functions import NO_STRETCH
from opaquegen.hil.suites.opaque.script import STRINGS
from opaquegen.hil.suites.opaque_hybrid import cases
from opaquegen.hil.suites.opaque_hybrid.functions import OPERATIONS
from opaquegen.hil.suites.opaque_hybrid.script import exchange


def measure(bench: Recorder, seed: int = 0) -> None:
    """The cost of each step and of each side, without key stretching."""
    client, server = MeteredParty(bench), MeteredParty(bench, listed=False)
    keys = exchange(
        client,
        server,
        seed=seed,
        password=BENCH_PASSWORD,
        credential_id=BENCH_USER,
        context=BENCH_CONTEXT,
    )
    require_equal_keys("the hybrid login", keys)
    bench.add(server.steps[0])  # its last step is the plain one, which has a row already
    bench.total("Hybrid client login", *client.steps, also_links=(NO_STRETCH,))
    bench.total("Hybrid server login", *server.steps)


SUITE = Suite(
    "opaque_hybrid",
    OPERATIONS,
    cases.fixed_cases,
    {"hybrid login": cases.random_login},
    (Scenario("hybrid", exchange, strings=STRINGS),),
    Section("opaque_hybrid", measure),
)
