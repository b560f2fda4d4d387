"""The values of CPace's self-test."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference.known_answers.cpace import RISTRETTO255, X25519


def _values() -> dict[str, bytes]:
    # The two examples have the same strings.
    values = {
        "password": X25519.password,
        "channel_id": X25519.channel_id,
        "session_id": X25519.session_id,
        "our_data": X25519.ada,
        "peer_data": X25519.adb,
        "draws": X25519.ya + RISTRETTO255.ya,
    }
    for suite, known in (("x25519", X25519), ("ristretto255", RISTRETTO255)):
        values |= {f"{suite}_peer_share": known.share_b, f"known_{suite}_key": known.isk_ordered}
    return values


SELF_TEST = SelfTest(
    "The initiator's side of CPace on each of the two suites, without key confirmation.",
    _values,
)
