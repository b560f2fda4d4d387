"""The values of the hybrid login's self-test."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference.known_answers.opaque_hybrid import LOGIN as KNOWN


def _values() -> dict[str, bytes]:
    return {
        "context": KNOWN.context,
        "credential_id": KNOWN.credential_id,
        "password": KNOWN.password,
        "stored_keys": KNOWN.server_keys,
        "record": KNOWN.record,
        "draws": KNOWN.client_draws + KNOWN.server_draws,
        "known_session_key": KNOWN.session_key,
    }


SELF_TEST = SelfTest(
    "Both sides of a hybrid login without key stretching. Its states and messages take about "
    "5 kB of stack.",
    _values,
)
