"""OPAQUE's exchange. `config` is always the members of `og_opaque_config` that are strings."""

from collections.abc import Sequence
from random import Random

from opaquegen.hil.calls.script import ByteSource, Caller, SessionKeys, drawing
from opaquegen.hil.suites.opaque.functions import OPERATIONS

STRINGS = ("password", "credential_id", "context", "client_identity", "server_identity")

Stretch = str | Sequence[int] | None


def make_keys(server: Caller, source: ByteSource, **config: bytes) -> bytes:
    keys: bytes = drawing(server, OPERATIONS, source)("opaque_server_keygen", **config)["keys"]
    return keys


def register(
    client: Caller,
    server: Caller,
    source: ByteSource,
    keys: bytes,
    credential_id: bytes,
    password: bytes,
    stretch: Stretch = "identity",
    **config: bytes,
) -> bytes:
    """Return the record that the server stores."""
    client = drawing(client, OPERATIONS, source)
    user = {"password": password, "stretch": stretch, **config}
    asked = client("opaque_client_register_start", **user)
    answered = server(
        "opaque_server_register_start",
        request=asked["request"],
        credential_id=credential_id,
        keys=keys,
    )
    record: bytes = client(
        "opaque_client_register_finish", state=asked["state"], response=answered["response"], **user
    )["record"]
    server("opaque_server_register_finish", record=record)
    return record


def log_in(
    client: Caller,
    server: Caller,
    source: ByteSource,
    record: bytes,
    keys: bytes,
    credential_id: bytes,
    password: bytes,
    stretch: Stretch = "identity",
    **config: bytes,
) -> SessionKeys:
    client, server = drawing(client, OPERATIONS, source), drawing(server, OPERATIONS, source)
    user = {"password": password, "stretch": stretch, **config}
    account = {"record": record, "credential_id": credential_id, "keys": keys}
    asked = client("opaque_client_login_start", **user)
    answered = server("opaque_server_login_start", ke1=asked["ke1"], **account, **config)
    proved = client("opaque_client_login_finish", state=asked["state"], ke2=answered["ke2"], **user)
    accepted = server("opaque_server_login_finish", state=answered["state"], ke3=proved["ke3"])
    return proved["session_key"], accepted["session_key"]


def exchange(
    client: Caller,
    server: Caller,
    *,
    seed: float = 0,
    registration_seed: float | str = "registration",
    password: bytes = b"correct horse",
    typed: bytes | None = None,
    credential_id: bytes = b"ada",
    known: bool = True,
    stretch: Stretch = "identity",
    **config: bytes,
) -> SessionKeys:
    """Call every step: set the server up, register `password`, and log in.

    `seed` decides the login's random bytes only. The user logs in with `typed`, if that is given.
    Unless the user is `known`, the server answers from its fake record.
    """
    source = Random(registration_seed).randbytes
    keys = make_keys(server, source, **config)
    server("opaque_server_import", oprf_seed=keys[:64], private_key=keys[64:96])
    fake = drawing(server, OPERATIONS, source)("opaque_server_fake_record", **config)["record"]
    real = register(client, server, source, keys, credential_id, password, stretch, **config)

    source, record = Random(seed).randbytes, real if known else fake
    typed = password if typed is None else typed
    return log_in(client, server, source, record, keys, credential_id, typed, stretch, **config)
