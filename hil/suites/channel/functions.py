"""The functions of `channel.h`, and the adapters that `channel_adapters.h` describes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output, OutputLike, StateSlot
from opaquegen.hil.calls.parameters import (
    LARGEST_WORD,
    Fixed,
    Message,
    Number,
    Parameter,
    String,
    counting,
)
from opaquegen.hil.calls.steps import step
from opaquegen.hil.kit.inputs import flip
from opaquegen.reference import channel
from opaquegen.reference.channel import COUNT_SIZE, OVERHEAD, Role
from opaquegen.reference.errors import ProtocolError
from opaquegen.reference.exchange import LONGEST_STRING, State

_NEW_CHANNEL = StateSlot(
    "state", "og_channel", started=False, size=96, name_in_header="channel", lasting=True
)
_CHANNEL = replace(_NEW_CHANNEL, started=True)
_ASSOCIATED = String("associated", b"")
_REPORT_SIZE, _CHECKSUM_FACTOR = 5, 263


@dataclass(frozen=True)
class _Room(Parameter):
    """Memory on the device for `size` bytes and a tag. It is neither sent nor sent back."""

    def defaults(self) -> dict[str, object]:
        return {}

    def c_read_request(self) -> list[str]:
        return [f"uint8_t *const {self.name} = borrow(c, c->shift + size + {OVERHEAD});"]

    def c_argument(self) -> str:
        return f"{self.name} + c->shift"


def _outcome(size: int, function: Callable[..., bytes], *arguments: Any) -> tuple[bytes, bytes]:
    """A call's output of `size` bytes, and the report that an adapter makes of the call."""
    try:
        status, output = 0, function(*arguments)
    except ProtocolError as error:
        status, output = error.status, bytes(size)
    checksum = reduce(lambda total, byte: (total * _CHECKSUM_FACTOR + byte) % 2**32, output, 0)
    return output, bytes([-status]) + checksum.to_bytes(4, "little")


def _skip(state: State, sent: bytes, received: bytes) -> dict[str, State]:
    counts = (int.from_bytes(count, "little") for count in (sent, received))
    pairs = zip(channel.directions(state), counts, strict=True)
    channel.update(state, *(replace(direction, count=count) for direction, count in pairs))
    return {"state": state}


def _relay(session_key: bytes, role: int, size: int, damaged: int) -> dict[str, bytes]:
    sender = channel.start(role, session_key) if role in tuple(Role) else State()
    server = channel.start(Role.SERVER, session_key)
    message, sealed = _outcome(size + OVERHEAD, channel.seal, sender, counting(size))
    if damaged < len(message):
        message = flip(message, damaged)
    return {"sealed": sealed, "opened": _outcome(size, channel.open, server, message)[1]}


def _derive_long_key(key: bytes, label: bytes, size: int) -> dict[str, bytes]:
    return {"derived": _outcome(size, channel.derive_key, size, key, label)[1]}


def _adapter(name: str, oracle: Callable[..., dict[str, Any]], *parameters: Parameter) -> Operation:
    header = "channel_adapters.h"
    return Operation(name, header, parameters, oracle, returns_status=False, adapter=True)


_LONG_SIZE = Number("size", limit=2 * LONGEST_STRING)

OPERATIONS = by_name(
    step(
        "channel_start",
        channel.start,
        {},
        _NEW_CHANNEL,
        Number("role", type="int"),
        Fixed("session_key", 64),
    ),
    step(
        "channel_seal",
        channel.seal,
        {},
        _CHANNEL,
        OutputLike("out", "plaintext", difference=OVERHEAD),
        String("plaintext"),
        _ASSOCIATED,
    ),
    step(
        "channel_open",
        channel.open,
        {},
        _CHANNEL,
        OutputLike("out", "sealed", difference=-OVERHEAD),
        Message("sealed", size=None),
        _ASSOCIATED,
    ),
    Operation(
        "derive_key",
        "opaquegen/channel.h",
        (
            Output("out", "size"),
            Number("size", limit=1024, type="size_t"),
            Fixed("key", 64),
            String("label"),
        ),
        lambda size, key, label: {"out": channel.derive_key(size, key, label)},
    ),
    _adapter(
        "channel_skip", _skip, _CHANNEL, Fixed("sent", COUNT_SIZE), Fixed("received", COUNT_SIZE)
    ),
    _adapter(
        "channel_relay",
        _relay,
        Output("sealed", _REPORT_SIZE),
        Output("opened", _REPORT_SIZE),
        Fixed("session_key", 64),
        Number("role", Role.CLIENT.value),
        _LONG_SIZE,
        Number("damaged", LARGEST_WORD),
        _Room("room"),
    ),
    _adapter(
        "derive_long_key",
        _derive_long_key,
        Output("derived", _REPORT_SIZE),
        Fixed("key", 64),
        String("label"),
        _LONG_SIZE,
        _Room("room"),
    ),
)
