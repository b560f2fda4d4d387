"""The functions of `keyless.h`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from opaquegen.hil.calls.memory import ArgumentMemory, Callback
from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Arguments, Fixed, Parameter, checked_bytes
from opaquegen.hil.calls.steps import step
from opaquegen.hil.calls.structs import CallbackMember, InlineArray, Struct
from opaquegen.hil.suites.opaque import functions as plain
from opaquegen.hil.wire.fields import FieldWriter
from opaquegen.reference import keyless, opaque

FAILING = b""
"""As the argument of a `HolderCallback`."""

_KEYS_SIZE, _ANSWER_SIZE = 128, 32


@dataclass(frozen=True)
class HolderCallback(CallbackMember):
    """Its argument is the holder's 128 bytes of keys, or 32 bytes that it always answers with.

    None stands for a null pointer, and `FAILING` for a callback that reports failure.
    """

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        is_null = arguments[self.name] is None
        held = b"" if is_null else checked_bytes(arguments, self.name)
        if len(held) not in (0, _ANSWER_SIZE, _KEYS_SIZE):
            raise ValueError(f"{self.name} must have 0, {_ANSWER_SIZE} or {_KEYS_SIZE} bytes")
        writer.number(not is_null)
        writer.field(held)

    def c_take(self) -> str:
        return f"take_{self.name}_callback(c)"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.callback(self.callback), memory.input(arguments[self.name])]


def _callback(
    held: bytes | None, operation: Callable[[bytes, opaque.ServerKeys], bytes]
) -> keyless.Callback | None:
    if held is None:
        return None
    if len(held) == _KEYS_SIZE:
        return lambda question: operation(question, opaque.ServerKeys.from_bytes(held))
    return lambda _question: held  # the oracle takes an empty answer as a failure


def _holder(
    oprf_key: bytes | None, diffie_hellman: bytes | None, public_key: bytes
) -> keyless.KeyHolder:
    return keyless.KeyHolder(
        public_key=public_key,
        oprf_key=_callback(oprf_key, keyless.holder_oprf_key),
        diffie_hellman=_callback(diffie_hellman, keyless.holder_diffie_hellman),
    )


_HOLDER = Struct(
    "holder",
    "og_key_holder",
    (
        InlineArray("public_key", 32),
        *(
            HolderCallback(name, Callback(name, writes=_ANSWER_SIZE, stand_in=f"bench_{name}"))
            for name in ("oprf_key", "diffie_hellman")
        ),
    ),
)


def _step(name: str, *parameters: Parameter, draws: int = 0) -> Operation:
    converters: dict[str, Callable[..., Any]] = {**plain.CONVERTERS, "holder": _holder}
    return step(f"keyless_{name}", getattr(keyless, name), converters, *parameters, draws=draws)


def _with_holder(name: str) -> Operation:
    """The step of `opaque.h` with this name, taking a holder in place of the keys."""
    original = plain.OPERATIONS[f"opaque_{name}"]
    parameters = (_HOLDER if each == plain.KEYS else each for each in original.parameters)
    return _step(name, *parameters, draws=original.draw_count({}))


_OUT = Output("out", _ANSWER_SIZE)

OPERATIONS = by_name(
    _with_holder("server_register_start"),
    _with_holder("server_login_start"),
    _step("holder_oprf_key", _OUT, plain.CREDENTIAL_ID, plain.KEYS),
    _step("holder_diffie_hellman", _OUT, Fixed("element", 32), plain.KEYS),
)
