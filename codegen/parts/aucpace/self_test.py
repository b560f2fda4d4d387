"""The values of AuCPace's self-test, from a login that the oracle plays."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference import aucpace


def _values() -> dict[str, bytes]:
    username, password, drawn = b"username", b"thirty-two bytes, used as a hash", bytearray()

    def draw(size: int) -> bytes:
        drawn.extend(range(len(drawn), len(drawn) + size))
        return bytes(drawn[-size:])

    config = aucpace.Config(
        random=draw, password_hash=lambda text, *_: text, salt_kind=aucpace.SaltKind.STRONG
    )
    record = aucpace.client_register(username, password, config)
    client, request = aucpace.client_login_start(username, password, config)
    server, challenge = aucpace.server_login_start(request, record, username, config)
    response = aucpace.client_login_respond(client, challenge, username, password, config)
    _, key = aucpace.server_login_finish(server, response, config)
    return {"username": username, "password": password, "draws": bytes(drawn), "known_key": key}


SELF_TEST = SelfTest(
    "Both sides of a registration and a login with a strong salt, and no password hash.",
    _values,
)
