"""The calls through which each public function is checked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from opaquegen.hil.verify.secrets.arguments import (
    Argument,
    Buffer,
    Callback,
    Message,
    State,
    String,
    Struct,
)
from opaquegen.hil.verify.secrets.memory import SECRET
from opaquegen.reference import aucpace, cpace


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[Argument, ...]
    has_status: bool = True

    @property
    def starts(self) -> bool:
        """Whether it accepts a state with any content."""
        return self.function.endswith("_start")

    def spoiled(self) -> Iterator["Call"]:
        """This call with one message too short, or with a state that was never started."""
        for index, argument in enumerate(self.arguments):
            wrong: Argument
            match argument:
                case Message(size):
                    wrong = String(size - 1)
                case State(_, size) if not self.starts:
                    wrong = State(f"not started for {self.function}", size)
                case _:
                    continue
            arguments = (*self.arguments[:index], wrong, *self.arguments[index + 1 :])
            yield replace(self, arguments=arguments)


@dataclass(frozen=True)
class Scenario:
    """Calls that must each be able to succeed, given the states that the earlier ones left."""

    calls: tuple[Call, ...]
    misalignment: int = 1


def _call(name: str, *arguments: Argument) -> Call:
    return Call(f"og_{name}", arguments)


def _void(name: str, *arguments: Argument) -> Call:
    return Call(f"og_{name}", arguments, has_status=False)


def _struct(*fields: Argument) -> Struct:
    return Struct(fields)


_B32, _B64 = Buffer(32), Buffer(64)
_RANDOM = (Callback.RANDOM, 0)

_PRIMITIVES = (
    _void("wipe", Buffer(33), 33),
    _call("stretch_identity", 0, _B64, _B64),
    _call("ristretto255_validate", _B32),
    _call("ristretto255_add", _B32, _B32, _B32),
    _call("ristretto255_sub", _B32, _B32, _B32),
    _call("ristretto255_mul", _B32, _B32, _B32),
    _void("ristretto255_mul_base", _B32, _B32),
    _void("ristretto255_from_hash", _B32, _B64),
    _void("scalar_reduce", _B32, _B64),
    _void("scalar_mul", _B32, _B32, _B32),
    _void("scalar_invert", _B32, _B32),
    _call("x25519", _B32, _B32, _B32),
    _void("x25519_base", _B32, _B32),
)


def _opaque(string_size: int, identity_size: int) -> tuple[Call, ...]:
    text, identity = String(string_size), String(identity_size)
    config = _struct(*_RANDOM, Callback.STRETCH, 0, text, identity, identity)
    client, server = State("client"), State("server")
    keys, record, ke2 = Buffer(128), Message(192), Message(320)
    return (
        _call("opaque_server_keygen", keys, config),
        _call("opaque_server_import", keys, _B64, _B32),
        _call("opaque_server_fake_record", Buffer(192), config),
        _call("opaque_client_register_start", client, _B32, text, config),
        _call("opaque_server_register_start", _B64, Message(32), text, keys),
        _call(
            "opaque_client_register_finish",
            *(client, Buffer(192), Buffer(96), Message(64), text, config),
        ),
        _call("opaque_server_register_finish", record),
        _call("opaque_client_login_start", client, Buffer(96), text, config),
        _call(
            "opaque_server_login_start",
            *(server, Buffer(320), Message(96), record, text, keys, config),
        ),
        _call("opaque_client_login_finish", client, _B64, Buffer(160), ke2, text, config),
        _call("opaque_server_login_finish", server, _B64, Message(64)),
    )


def _argon2id() -> tuple[Call, ...]:
    def config(kib: int, passes: int, lanes: int, extra: String) -> Struct:
        work = Buffer(1024 * kib, aligned=True)
        return _struct(kib, passes, lanes, work, work.size, Callback.PROGRESS, 0, extra, extra)

    return (
        _call("argon2id", Buffer(100), 100, String(150), String(16), config(16, 2, 2, String(8))),
        _call("argon2id_stretch", config(8, 1, 1, String(0)), _B64, _B64),
    )


def _cpace(suite: str, role: cpace.Role) -> tuple[Call, ...]:
    text, state, result = String(12), State("party"), Buffer(192)
    config = _struct(*_RANDOM, role, text, text, text)
    return (
        _call(f"cpace_{suite}_start", state, _B32, text, config),
        _call(f"cpace_{suite}_finish", state, result, Message(32), text, config),
        _call("cpace_confirm_start", state, _B64, result, text, config),
        _call("cpace_confirm_finish", state, _B64, Message(64)),
    )


def _aucpace(augmentation: aucpace.Augmentation, salt: aucpace.SaltKind) -> tuple[Call, ...]:
    text, client, server = String(16), State("client"), State("server")
    parameters = [SECRET] * (aucpace.PARAMETERS_SIZE // 4)
    config = _struct(*_RANDOM, Callback.PASSWORD_HASH, 0, text, text, salt, *parameters)
    out = Buffer(max(aucpace.RECORD_SIZE, aucpace.CHALLENGE_SIZE))
    record = Message(aucpace.RECORD_SIZE, bytes([augmentation, salt]))
    request, response = Message(aucpace.REQUEST_SIZE), Message(aucpace.RESPONSE_SIZE)
    challenge = Message(aucpace.CHALLENGE_SIZE, bytes([salt]))
    of_full_records = (
        _call("aucpace_server_import", out, _B32, _B32, config),
        _call("aucpace_server_make_partial", out, record, config),
    )
    return (
        *(of_full_records if augmentation is aucpace.Augmentation.FULL else ()),
        _call("aucpace_client_register", out, text, text, config),
        _call("aucpace_server_check_record", record),
        _call("aucpace_server_fake_record", out, text, _B32, augmentation, config),
        _call("aucpace_client_login_start", client, out, text, text, config),
        _call("aucpace_server_login_start", server, out, request, record, text, config),
        _call("aucpace_client_login_respond", client, out, challenge, text, text, config),
        _call("aucpace_server_login_finish", server, out, _B64, response, config),
        _call("aucpace_client_login_finish", client, _B64, Message(aucpace.CONFIRMATION_SIZE)),
    )


SCENARIOS = (
    Scenario(_PRIMITIVES),
    Scenario(_opaque(string_size=9, identity_size=0)),
    Scenario(_opaque(string_size=300, identity_size=20), misalignment=0),
    Scenario(_argon2id()),
    Scenario(_cpace("x25519", cpace.Role.SYMMETRIC)),
    Scenario(_cpace("ristretto255", cpace.Role.INITIATOR)),
    Scenario(_cpace("ristretto255", cpace.Role.RESPONDER), misalignment=0),
    Scenario(_aucpace(aucpace.Augmentation.FULL, aucpace.SaltKind.PLAIN)),
    Scenario(_aucpace(aucpace.Augmentation.PARTIAL, aucpace.SaltKind.STRONG), misalignment=0),
)

FUNCTIONS = frozenset(call.function for scenario in SCENARIOS for call in scenario.calls)
