"""The functions of `opaque.h`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from opaquegen.hil.calls.memory import Callback
from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output, StateSlot, struct_output
from opaquegen.hil.calls.parameters import (
    Arguments,
    Fixed,
    Message,
    NullPointer,
    Parameter,
    String,
    checked_word,
)
from opaquegen.hil.calls.steps import Converters, failing_callback, step, tape
from opaquegen.hil.calls.structs import CallbackChoice, RandomSource, Struct
from opaquegen.hil.suites.argon2id.functions import MOST_PASSES
from opaquegen.hil.wire.fields import FieldWriter
from opaquegen.reference import argon2id, opaque

NO_STRETCH = "og_stretch_identity"


@dataclass(frozen=True)
class StretchChoice(CallbackChoice):
    """Beside a name, it takes Argon2id's costs as (memory_kib, passes, lanes)."""

    def needs(self, arguments: Arguments) -> tuple[str, ...]:
        return ("argon2id",) if isinstance(arguments[self.name], tuple | list) else ()

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        choice = arguments[self.name]
        if choice in self.choices:
            super().send(arguments, writer)
            return
        if not isinstance(choice, tuple | list) or len(choice) != 3:
            raise ValueError(
                f"{self.name} must be one of {self.choices}, or Argon2id's three costs"
            )
        writer.number(len(self.choices))
        writer.number(checked_word(choice[0], f"the memory of {self.name}"))
        writer.number(checked_word(choice[1], f"the passes of {self.name}", MOST_PASSES))
        writer.number(checked_word(choice[2], f"the lanes of {self.name}"))


def _stretch(choice: str | Sequence[int] | None) -> opaque.Stretch | None:
    if choice is None:
        return None
    if isinstance(choice, str):
        return opaque.stretch_identity if choice == "identity" else failing_callback
    memory_kib, passes, lanes = choice
    # Bad costs must fail when the step stretches, as they do in C, and not before.
    return lambda data: argon2id.stretch(memory_kib=memory_kib, passes=passes, lanes=lanes)(data)


def _config(random: bytes | int | None, stretch: str | None, **strings: bytes) -> opaque.Config:
    return opaque.Config(random=tape(random), stretch=_stretch(stretch), **strings)


CONVERTERS: Converters = {"config": _config, "keys": opaque.ServerKeys.from_bytes}


def _step(name: str, *parameters: Parameter, draws: int = 0) -> Operation:
    def function(*arguments: Any) -> Any:
        returned = getattr(opaque, name)(*arguments)
        return bytes(returned) if isinstance(returned, opaque.ServerKeys) else returned

    return step(f"opaque_{name}", function, CONVERTERS, *parameters, draws=draws)


_CONFIG = Struct(
    "config",
    "og_opaque_config",
    (
        RandomSource("random"),
        StretchChoice(
            "stretch",
            Callback("stretch", writes=64, stand_in=NO_STRETCH),
            choices=(None, "identity", "failing"),
            default="identity",
        ),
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
KEYS, _NEW_KEYS = Fixed("keys", 128, _KEYS_TYPE), Output("keys", 128, _KEYS_TYPE)
_PASSWORD, CREDENTIAL_ID = String("password"), String("credential_id")
_NEW_RECORD = Output("record", opaque.RECORD_SIZE)
_RECORD = Message("record", size=opaque.RECORD_SIZE)

OPERATIONS = by_name(
    Operation(
        "stretch_identity",
        "opaquegen/opaque.h",
        (NullPointer("user"), Output("out", 64), Fixed("in", 64)),
        lambda **given: {"out": opaque.stretch_identity(given["in"])},
    ),
    _step("server_keygen", _NEW_KEYS, _CONFIG, draws=96),
    _step(
        "server_import",
        _NEW_KEYS,
        Fixed("oprf_seed", 64),
        Fixed("private_key", 32),
    ),
    _step("server_fake_record", _NEW_RECORD, _CONFIG, draws=96),
    _step(
        "client_register_start",
        StateSlot("state", _CLIENT, started=False),
        Output("request", opaque.REQUEST_SIZE),
        _PASSWORD,
        _CONFIG,
        draws=64,
    ),
    _step(
        "server_register_start",
        Output("response", opaque.RESPONSE_SIZE),
        Message("request", size=opaque.REQUEST_SIZE),
        CREDENTIAL_ID,
        KEYS,
    ),
    _step(
        "client_register_finish",
        StateSlot("state", _CLIENT, started=True),
        _NEW_RECORD,
        struct_output("result", "og_opaque_register_result", export_key=64, server_public_key=32),
        Message("response", size=opaque.RESPONSE_SIZE),
        _PASSWORD,
        _CONFIG,
        draws=32,
    ),
    _step("server_register_finish", _RECORD),
    _step(
        "client_login_start",
        StateSlot("state", _CLIENT, started=False),
        Output("ke1", opaque.KE1_SIZE),
        _PASSWORD,
        _CONFIG,
        draws=128,
    ),
    _step(
        "server_login_start",
        StateSlot("state", _SERVER, started=False),
        Output("ke2", opaque.KE2_SIZE),
        Message("ke1", size=opaque.KE1_SIZE),
        _RECORD,
        CREDENTIAL_ID,
        KEYS,
        _CONFIG,
        draws=96,
    ),
    _step(
        "client_login_finish",
        StateSlot("state", _CLIENT, started=True),
        Output("ke3", opaque.KE3_SIZE),
        struct_output(
            "result", "og_opaque_login_result", session_key=64, export_key=64, server_public_key=32
        ),
        Message("ke2", size=opaque.KE2_SIZE),
        _PASSWORD,
        _CONFIG,
    ),
    _step(
        "server_login_finish",
        StateSlot("state", _SERVER, started=True),
        Output("session_key", opaque.KEY_SIZE),
        Message("ke3", size=opaque.KE3_SIZE),
    ),
)
