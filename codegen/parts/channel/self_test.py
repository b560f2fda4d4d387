"""The values of the channel's self-test."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference import channel


def _values() -> dict[str, bytes]:
    key, associated = bytes(range(64)), b"header"
    text = b"Longer than one block of ChaCha20, and no whole number of Poly1305's."
    sealed = channel.seal(channel.start(channel.Role.CLIENT, key), text, associated)
    return {"session_key": key, "associated": associated, "text": text, "known_sealed": sealed}


SELF_TEST = SelfTest(
    "Sealing and opening a message, and that an altered one is refused.",
    _values,
)
