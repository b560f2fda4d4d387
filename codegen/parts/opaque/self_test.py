"""The values of OPAQUE's self-test."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference.known_answers.opaque import ANONYMOUS as KNOWN


def _values() -> dict[str, bytes]:
    registration = KNOWN.register_start_draws + KNOWN.register_finish_draws
    return {
        "context": KNOWN.context,
        "credential_id": KNOWN.credential_id,
        "password": KNOWN.password,
        "oprf_seed": KNOWN.server_keys[:64],
        "private_key": KNOWN.server_keys[64:96],
        "draws": registration + KNOWN.client_login_draws + KNOWN.server_login_draws,
        "known_export_key": KNOWN.export_key,
        "known_session_key": KNOWN.session_key,
    }


SELF_TEST = SelfTest(
    "Both sides of a registration and a login without key stretching, and that the server refuses "
    "a wrong ke3.",
    _values,
)
