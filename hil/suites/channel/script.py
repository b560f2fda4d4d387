"""A conversation between the two ends of a channel."""

from collections.abc import Iterable
from typing import Any

from opaquegen.hil.calls.script import Caller
from opaquegen.hil.kit.inputs import arbitrary
from opaquegen.reference.channel import Role

SESSION_KEY = arbitrary("session key", 64)

Texts = tuple[bytes, bytes]
"""A plaintext, and its associated data."""


class End:
    """One end of a channel. It passes its state from call to call, even after a refusal."""

    def __init__(self, call: Caller, role: Role, session_key: bytes = SESSION_KEY) -> None:
        self._call = call
        self._state = call("channel_start", role=role.value, session_key=session_key)["state"]

    def __call__(self, operation: str, /, **arguments: Any) -> bytes:
        outputs = self._call(f"channel_{operation}", state=self._state, **arguments)
        self._state = outputs["state"]
        return bytes(outputs.get("out", b""))


def both_ends(client: Caller, server: Caller, session_key: bytes = SESSION_KEY) -> tuple[End, End]:
    return End(client, Role.CLIENT, session_key), End(server, Role.SERVER, session_key)


def send(sender: End, receiver: End, plaintext: bytes, associated: bytes = b"") -> None:
    sealed = sender("seal", plaintext=plaintext, associated=associated)
    receiver("open", sealed=sealed, associated=associated)


def converse(
    client: Caller, server: Caller, messages: Iterable[Texts], session_key: bytes = SESSION_KEY
) -> None:
    """The client sends the first message, and then the two take turns."""
    sender, receiver = both_ends(client, server, session_key)
    for texts in messages:
        send(sender, receiver, *texts)
        sender, receiver = receiver, sender
