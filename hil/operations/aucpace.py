"""Every step of AuCPace."""

from typing import Any

from opaquegen.hil.operations.operation import Operation
from opaquegen.hil.operations.parameters import (
    Array,
    Fixed,
    Number,
    Output,
    Parameter,
    PasswordHash,
    RandomSource,
    State,
    String,
    Struct,
)
from opaquegen.hil.operations.steps import failing_callback, step, tape
from opaquegen.reference import aucpace
from opaquegen.reference.hashing import sha512


def _quick_password_hash(*inputs: bytes) -> bytes:
    return sha512(b"".join(inputs))[:32]


def _config(random: bytes | None, password_hash: str | None, **rest: Any) -> aucpace.Config:
    callback = {None: None, "sha512": _quick_password_hash, "failing": failing_callback}
    return aucpace.Config(random=tape(random), password_hash=callback[password_hash], **rest)


def _step(name: str, *parameters: Parameter) -> Operation:
    return step(f"aucpace_{name}", getattr(aucpace, name), {"config": _config}, *parameters)


_CONFIG = Struct(
    "config",
    "og_aucpace_config",
    (
        RandomSource("random"),
        PasswordHash("password_hash"),
        String("session_id", b""),
        String("channel_id", b""),
        Number("salt_kind", 0),
        Array("parameters", aucpace.PARAMETERS_SIZE),
    ),
)
_CLIENT, _SERVER = "og_aucpace_client_state", "og_aucpace_server_state"
_USERNAME, _PASSWORD, _RECORD = String("username"), String("password"), String("record")
_NEW_RECORD = Output("record", aucpace.RECORD_SIZE)
_SESSION_KEY = Output("session_key", aucpace.KEY_SIZE)

AUCPACE = (
    _step("client_register", _NEW_RECORD, _USERNAME, _PASSWORD, _CONFIG),
    _step("server_check_record", _RECORD),
    _step("server_import", _NEW_RECORD, Fixed("salt", 32), Fixed("hash", 32), _CONFIG),
    _step("server_make_partial", Output("partial", aucpace.RECORD_SIZE), _RECORD, _CONFIG),
    _step(
        "server_fake_record",
        _NEW_RECORD,
        _USERNAME,
        Fixed("database_seed", 32),
        Number("augmentation"),
        _CONFIG,
    ),
    _step(
        "client_login_start",
        State("state", _CLIENT, started=False),
        Output("request", aucpace.REQUEST_SIZE),
        _USERNAME,
        _PASSWORD,
        _CONFIG,
    ),
    _step(
        "server_login_start",
        State("state", _SERVER, started=False),
        Output("challenge", aucpace.CHALLENGE_SIZE),
        String("request"),
        _RECORD,
        _USERNAME,
        _CONFIG,
    ),
    _step(
        "client_login_respond",
        State("state", _CLIENT, started=True),
        Output("response", aucpace.RESPONSE_SIZE),
        String("challenge"),
        _USERNAME,
        _PASSWORD,
        _CONFIG,
    ),
    _step(
        "server_login_finish",
        State("state", _SERVER, started=True),
        Output("confirmation", aucpace.CONFIRMATION_SIZE),
        _SESSION_KEY,
        String("response"),
        _CONFIG,
    ),
    _step(
        "client_login_finish",
        State("state", _CLIENT, started=True),
        _SESSION_KEY,
        String("confirmation"),
    ),
)
