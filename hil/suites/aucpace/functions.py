"""The functions of `aucpace.h`."""

from collections.abc import Callable
from typing import Any

from opaquegen.hil.calls.memory import Callback
from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output, StateSlot
from opaquegen.hil.calls.parameters import (
    Arguments,
    Fixed,
    Message,
    Number,
    Parameter,
    String,
)
from opaquegen.hil.calls.steps import failing_callback, step, tape
from opaquegen.hil.calls.structs import CallbackChoice, InlineArray, RandomSource, Struct
from opaquegen.reference import aucpace
from opaquegen.reference.hashing import sha512


def _quick_password_hash(*inputs: bytes) -> bytes:
    return sha512(b"".join(inputs))[:32]


def _config(random: bytes | int | None, password_hash: str | None, **rest: Any) -> aucpace.Config:
    callback = {None: None, "sha512": _quick_password_hash, "failing": failing_callback}
    return aucpace.Config(random=tape(random), password_hash=callback[password_hash], **rest)


def _step(
    name: str, *parameters: Parameter, draws: int | Callable[[Arguments], int] = 0
) -> Operation:
    function = getattr(aucpace, name)
    return step(f"aucpace_{name}", function, {"config": _config}, *parameters, draws=draws)


def _server_login_draws(arguments: Arguments) -> int:
    """With a full record the server draws 32 more bytes, for its x. A partial record stores x."""
    return 32 if arguments["record"][:1] == bytes([aucpace.Augmentation.PARTIAL]) else 64


_CONFIG = Struct(
    "config",
    "og_aucpace_config",
    (
        RandomSource("random"),
        CallbackChoice(
            "password_hash",
            Callback("password_hash", writes=32, stand_in="bench_password_hash"),
            choices=(None, "sha512", "failing"),
            default="sha512",
        ),
        String("session_id", b""),
        String("channel_id", b""),
        Number("salt_kind", 0, type="int"),
        InlineArray("parameters", aucpace.PARAMETERS_SIZE),
    ),
)
_CLIENT, _SERVER = "og_aucpace_client_state", "og_aucpace_server_state"
_USERNAME, _PASSWORD = String("username"), String("password")
# A record begins with its augmentation and its kind of salt, and a challenge with the latter.
_RECORD = Message("record", size=aucpace.RECORD_SIZE, public=2)
_CHALLENGE = Message("challenge", size=aucpace.CHALLENGE_SIZE, public=1)
_NEW_RECORD = Output("record", aucpace.RECORD_SIZE)
_SESSION_KEY = Output("session_key", aucpace.KEY_SIZE)

OPERATIONS = by_name(
    _step("client_register", _NEW_RECORD, _USERNAME, _PASSWORD, _CONFIG, draws=32),
    _step("server_check_record", _RECORD),
    _step("server_import", _NEW_RECORD, Fixed("salt", 32), Fixed("hash", 32), _CONFIG),
    _step(
        "server_make_partial", Output("partial", aucpace.RECORD_SIZE), _RECORD, _CONFIG, draws=32
    ),
    _step(
        "server_fake_record",
        _NEW_RECORD,
        _USERNAME,
        Fixed("database_seed", 32),
        Number("augmentation", type="int"),
        _CONFIG,
        draws=64,
    ),
    _step(
        "client_login_start",
        StateSlot("state", _CLIENT, started=False),
        Output("request", aucpace.REQUEST_SIZE),
        _USERNAME,
        _PASSWORD,
        _CONFIG,
        draws=32,
    ),
    _step(
        "server_login_start",
        StateSlot("state", _SERVER, started=False),
        Output("challenge", aucpace.CHALLENGE_SIZE),
        Message("request", size=aucpace.REQUEST_SIZE),
        _RECORD,
        _USERNAME,
        _CONFIG,
        draws=_server_login_draws,
    ),
    _step(
        "client_login_respond",
        StateSlot("state", _CLIENT, started=True),
        Output("response", aucpace.RESPONSE_SIZE),
        _CHALLENGE,
        _USERNAME,
        _PASSWORD,
        _CONFIG,
        draws=32,
    ),
    _step(
        "server_login_finish",
        StateSlot("state", _SERVER, started=True),
        Output("confirmation", aucpace.CONFIRMATION_SIZE),
        _SESSION_KEY,
        Message("response", size=aucpace.RESPONSE_SIZE),
        _CONFIG,
    ),
    _step(
        "client_login_finish",
        StateSlot("state", _CLIENT, started=True),
        _SESSION_KEY,
        Message("confirmation", size=aucpace.CONFIRMATION_SIZE),
    ),
)
