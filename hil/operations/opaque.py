"""Every step of OPAQUE."""

from collections.abc import Callable, Sequence
from typing import Any

from opaquegen.hil.operations.operation import Operation
from opaquegen.hil.operations.parameters import (
    Fixed,
    Output,
    Parameter,
    RandomSource,
    State,
    Stretch,
    String,
    Struct,
    struct_output,
)
from opaquegen.hil.operations.steps import failing_callback, step, tape
from opaquegen.reference import argon2id, opaque


def _stretch(choice: str | Sequence[int] | None) -> opaque.Stretch | None:
    if choice is None:
        return None
    if isinstance(choice, str):
        return opaque.stretch_identity if choice == "identity" else failing_callback
    memory_kib, passes, lanes = choice
    # Bad costs must fail when the step stretches, as they do in C, and not before.
    return lambda data: argon2id.stretch(memory_kib=memory_kib, passes=passes, lanes=lanes)(data)


def _config(random: bytes | None, stretch: str | None, **strings: bytes) -> opaque.Config:
    return opaque.Config(random=tape(random), stretch=_stretch(stretch), **strings)


def _stored(function: Callable[..., opaque.ServerKeys]) -> Callable[..., bytes]:
    return lambda *arguments: bytes(function(*arguments))


def _step(
    name: str, *parameters: Parameter, through: Callable[..., Any] = lambda function: function
) -> Operation:
    converters: dict[str, Callable[..., Any]] = {
        "config": _config,
        "keys": opaque.ServerKeys.from_bytes,
    }
    return step(f"opaque_{name}", through(getattr(opaque, name)), converters, *parameters)


_CONFIG = Struct(
    "config",
    "og_opaque_config",
    (
        RandomSource("random"),
        Stretch("stretch"),
        String("context", b""),
        String("client_identity", b""),
        String("server_identity", b""),
    ),
)
_CLIENT, _SERVER, _KEYS_TYPE = (
    "og_opaque_client_state",
    "og_opaque_server_state",
    "og_opaque_server_keys",
)
_KEYS, _NEW_KEYS = Fixed("keys", 128, _KEYS_TYPE), Output("keys", 128, _KEYS_TYPE)
_PASSWORD, _CREDENTIAL_ID = String("password"), String("credential_id")
_NEW_RECORD = Output("record", opaque.RECORD_SIZE)

OPAQUE = (
    _step("server_keygen", _NEW_KEYS, _CONFIG, through=_stored),
    _step(
        "server_import",
        _NEW_KEYS,
        Fixed("oprf_seed", 64),
        Fixed("private_key", 32),
        through=_stored,
    ),
    _step("server_fake_record", _NEW_RECORD, _CONFIG),
    _step(
        "client_register_start",
        State("state", _CLIENT, started=False),
        Output("request", opaque.REQUEST_SIZE),
        _PASSWORD,
        _CONFIG,
    ),
    _step(
        "server_register_start",
        Output("response", opaque.RESPONSE_SIZE),
        String("request"),
        _CREDENTIAL_ID,
        _KEYS,
    ),
    _step(
        "client_register_finish",
        State("state", _CLIENT, started=True),
        _NEW_RECORD,
        struct_output("result", "og_opaque_register_result", export_key=64, server_public_key=32),
        String("response"),
        _PASSWORD,
        _CONFIG,
    ),
    _step("server_register_finish", String("record")),
    _step(
        "client_login_start",
        State("state", _CLIENT, started=False),
        Output("ke1", opaque.KE1_SIZE),
        _PASSWORD,
        _CONFIG,
    ),
    _step(
        "server_login_start",
        State("state", _SERVER, started=False),
        Output("ke2", opaque.KE2_SIZE),
        String("ke1"),
        String("record"),
        _CREDENTIAL_ID,
        _KEYS,
        _CONFIG,
    ),
    _step(
        "client_login_finish",
        State("state", _CLIENT, started=True),
        Output("ke3", opaque.KE3_SIZE),
        struct_output(
            "result", "og_opaque_login_result", session_key=64, export_key=64, server_public_key=32
        ),
        String("ke2"),
        _PASSWORD,
        _CONFIG,
    ),
    _step(
        "server_login_finish",
        State("state", _SERVER, started=True),
        Output("session_key", opaque.KEY_SIZE),
        String("ke3"),
    ),
)
