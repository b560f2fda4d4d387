"""AuCPace's exchange. `config` is always members of `og_aucpace_config`."""

from random import Random
from typing import Any

from opaquegen.hil.calls.script import ByteSource, Caller, SessionKeys, drawing
from opaquegen.hil.suites.aucpace.functions import OPERATIONS
from opaquegen.reference.aucpace import Augmentation

STRINGS = ("password", "username", "channel_id", "session_id")


def register(
    client: Caller, source: ByteSource, username: bytes, password: bytes, **config: Any
) -> bytes:
    """Return a fully augmented record."""
    record: bytes = drawing(client, OPERATIONS, source)(
        "aucpace_client_register", username=username, password=password, **config
    )["record"]
    return record


def make_partial(server: Caller, source: ByteSource, record: bytes, **config: Any) -> bytes:
    server = drawing(server, OPERATIONS, source)
    partial: bytes = server("aucpace_server_make_partial", record=record, **config)["partial"]
    return partial


def log_in(
    client: Caller,
    server: Caller,
    source: ByteSource,
    record: bytes,
    username: bytes,
    password: bytes,
    **config: Any,
) -> SessionKeys:
    client, server = drawing(client, OPERATIONS, source), drawing(server, OPERATIONS, source)
    user = {"username": username, "password": password, **config}
    asked = client("aucpace_client_login_start", **user)
    challenged = server(
        "aucpace_server_login_start",
        request=asked["request"],
        record=record,
        username=username,
        **config,
    )
    responded = client(
        "aucpace_client_login_respond",
        state=asked["state"],
        challenge=challenged["challenge"],
        **user,
    )
    accepted = server(
        "aucpace_server_login_finish",
        state=challenged["state"],
        response=responded["response"],
        **config,
    )
    confirmed = client(
        "aucpace_client_login_finish",
        state=responded["state"],
        confirmation=accepted["confirmation"],
    )
    return confirmed["session_key"], accepted["session_key"]


def exchange(
    client: Caller,
    server: Caller,
    *,
    salt_kind: int,
    augmentation: int,
    seed: float = 0,
    password: bytes = b"correct horse",
    typed: bytes | None = None,
    username: bytes = b"ada",
    known: bool = True,
    **strings: bytes,
) -> SessionKeys:
    """Call every step: make a record in each way that there is, and log in with one of them.

    `seed` decides the login's random bytes only. The user logs in with `typed`, if that is given.
    Unless the user is `known`, the server answers from a fake record.
    """
    source = Random("registration").randbytes
    config = {"salt_kind": salt_kind, "parameters": b"sixteen bytes ok", **strings}
    full = register(client, source, username, password, **config)
    server("aucpace_server_import", salt=source(32), hash=source(32), **config)
    partial = make_partial(server, source, full, **config)
    real = partial if augmentation == Augmentation.PARTIAL else full
    server("aucpace_server_check_record", record=real)
    fake = drawing(server, OPERATIONS, source)(
        "aucpace_server_fake_record",
        username=username,
        database_seed=source(32),
        augmentation=augmentation,
        **config,
    )["record"]

    source, record = Random(seed).randbytes, real if known else fake
    typed = password if typed is None else typed
    return log_in(client, server, source, record, username, typed, **config)
