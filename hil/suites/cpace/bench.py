"""The cost of CPace to the initiator. The responder does the same work."""

from opaquegen.hil.kit.inputs import BENCH_CONTEXT, BENCH_PASSWORD, BENCH_SESSION_ID, BENCH_USER
from opaquegen.hil.kit.recorder import MeteredParty, Recorder, require_equal_keys
from opaquegen.hil.suites.cpace.script import exchange


def measure(bench: Recorder) -> None:
    for suite in ("x25519", "ristretto255"):
        initiator = MeteredParty(bench, listed=False)
        session_keys = exchange(
            initiator,
            MeteredParty(bench, listed=False),
            suite=suite,
            password=BENCH_PASSWORD,
            associated_data=BENCH_USER,
            peer_data=BENCH_USER,
            channel_id=BENCH_CONTEXT,
            session_id=BENCH_SESSION_ID,
        )
        require_equal_keys("CPace", session_keys)

        agreement, confirmation = initiator.steps[:2], initiator.steps[2:]
        for row in agreement:
            bench.add(row)
        for row in confirmation:  # both suites use the same two functions
            bench.add(row, variant=suite)
        bench.total(f"CPace on {suite}, one party", *agreement)
        bench.total(f"CPace on {suite}, confirmed", *initiator.steps)
