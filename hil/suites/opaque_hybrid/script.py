"""The hybrid login. `config` is always the members of `og_opaque_config` that are strings."""

from functools import lru_cache
from random import Random
from typing import Any

from opaquegen.hil.calls.script import ByteSource, Caller, Outputs, SessionKeys, drawing
from opaquegen.hil.suites.opaque.functions import OPERATIONS as PLAIN
from opaquegen.hil.suites.opaque.script import make_keys, register
from opaquegen.hil.suites.opaque_hybrid.functions import (
    CLIENT_FINISH,
    CLIENT_START,
    OPERATIONS,
    SERVER_FINISH,
    SERVER_START,
)


def log_in(
    client: Caller,
    server: Caller,
    source: ByteSource,
    record: bytes,
    keys: bytes,
    credential_id: bytes,
    password: bytes,
    **config: bytes,
) -> SessionKeys:
    asked = drawing(client, OPERATIONS, source)(CLIENT_START, password=password, **config)
    account = {"record": record, "credential_id": credential_id, "keys": keys, **config}
    answered = drawing(server, OPERATIONS, source)(SERVER_START, ke1=asked["ke1"], **account)
    state, ke2 = asked["state"], answered["ke2"]
    proved = client(CLIENT_FINISH, state=state, ke2=ke2, password=password, **config)
    accepted = server(SERVER_FINISH, state=answered["state"], ke3=proved["ke3"])
    return proved["session_key"], accepted["session_key"]


def _oracle(operation: str, /, **arguments: Any) -> Outputs:
    return PLAIN[operation].expect(arguments).outputs


@lru_cache
def _registered(credential_id: bytes, password: bytes, **config: bytes) -> tuple[bytes, bytes]:
    """A record and the server's keys. The oracle makes them, as the plain suite tests that step."""
    source = Random("registration").randbytes
    keys = make_keys(_oracle, source)
    account = (keys, credential_id, password)
    return register(_oracle, _oracle, source, *account, "identity", **config), keys


def exchange(
    client: Caller,
    server: Caller,
    *,
    seed: float = 0,
    password: bytes = b"correct horse",
    typed: bytes | None = None,
    credential_id: bytes = b"ada",
    **config: bytes,
) -> SessionKeys:
    """Log in to an account that has `password`, with `typed` if that is given."""
    account = _registered(credential_id, password, **config)
    typed = password if typed is None else typed
    return log_in(client, server, Random(seed).randbytes, *account, credential_id, typed, **config)
