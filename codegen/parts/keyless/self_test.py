"""The values of the keyless server's self-test."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference.known_answers.opaque import ANONYMOUS as KNOWN


def _values() -> dict[str, bytes]:
    return {
        "context": KNOWN.context,
        "credential_id": KNOWN.credential_id,
        "stored_keys": KNOWN.server_keys,
        "record": KNOWN.record,
        "ke1": KNOWN.ke1,
        "draws": KNOWN.server_login_draws,
        "known_ke2": KNOWN.ke2,
    }


SELF_TEST = SelfTest(
    "A keyless server's answer to ke1, from a holder in this same program with keys of its own. "
    "It does not reach your holder.",
    _values,
)
