"""The channel that protects messages after a login, with the functions of `channel.h`.

Each direction has its own ChaCha20-Poly1305 key, and counts its messages to make their nonces.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

from opaquegen.reference import chacha20poly1305
from opaquegen.reference.chacha20poly1305 import KEY_SIZE, TAG_SIZE
from opaquegen.reference.errors import ArgumentError, MessageError, StateError
from opaquegen.reference.exchange import LONGEST_STRING, State, check_size, check_strings, refill
from opaquegen.reference.hashing import HASH_SIZE, hkdf_expand

__all__ = ["OVERHEAD", "Role", "derive_key", "open", "seal", "start"]

OVERHEAD = TAG_SIZE
LABEL = b"opaquegen channel v1"
COUNT_SIZE = 8
LAST_COUNT = 2 ** (8 * COUNT_SIZE) - 1
LONGEST_KEY = 255 * HASH_SIZE


class Role(IntEnum):
    """In CPace the initiator is the client."""

    CLIENT = 1
    SERVER = 2


@dataclass(frozen=True)
class Direction:
    key: bytes
    count: int = 0
    """How many messages went this way before."""

    @property
    def nonce(self) -> bytes:
        return bytes(4) + self.count.to_bytes(COUNT_SIZE, "little")

    def advanced(self) -> "Direction":
        return replace(self, count=self.count + 1)


def start(role: int, session_key: bytes) -> State:
    """One end of a channel. Never start the same role twice with one session key."""
    if role not in tuple(Role):
        raise ArgumentError(f"role must be Role.CLIENT or Role.SERVER, not {role!r}")
    check_size("session_key", session_key, HASH_SIZE)
    keys = derive_key(2 * KEY_SIZE, session_key, LABEL)
    to_server, to_client = Direction(keys[:KEY_SIZE]), Direction(keys[KEY_SIZE:])
    return State((to_server, to_client) if role == Role.CLIENT else (to_client, to_server))


def seal(channel: State, plaintext: bytes, associated: bytes = b"") -> bytes:
    """The next message to send. `associated` is authenticated, but is not part of the result."""
    sending, receiving = directions(channel)
    check_strings(plaintext=plaintext, associated=associated)
    sealed = chacha20poly1305.encrypt(sending.key, sending.nonce, plaintext, associated)
    update(channel, sending.advanced(), receiving)
    return sealed


def open(channel: State, sealed: bytes, associated: bytes = b"") -> bytes:
    """The plaintext of the peer's next message. A refusal leaves the channel as it was."""
    sending, receiving = directions(channel)
    check_strings(associated=associated)
    if len(sealed) > LONGEST_STRING + OVERHEAD:
        raise MessageError(f"a sealed message has at most {LONGEST_STRING + OVERHEAD} bytes")
    plaintext = chacha20poly1305.decrypt(receiving.key, receiving.nonce, sealed, associated)
    update(channel, sending, receiving.advanced())
    return plaintext


def derive_key(size: int, key: bytes, label: bytes) -> bytes:
    """HKDF-Expand with SHA-512, from a session key or an export key."""
    if not 1 <= size <= LONGEST_KEY:
        raise ArgumentError(f"a derived key has 1 to {LONGEST_KEY} bytes, not {size}")
    check_size("key", key, HASH_SIZE)
    check_strings(label=label)
    return hkdf_expand(key, label, size)


def directions(channel: State) -> tuple[Direction, Direction]:
    """The one in which this end sends, and the one in which it receives."""
    match channel._secrets:
        case (Direction() as sending, Direction() as receiving):
            return sending, receiving
    raise StateError("this channel was never started, or has ended; log in again")


def update(channel: State, sending: Direction, receiving: Direction) -> None:
    """A count that no longer fits in a nonce ends the channel, in both directions."""
    has_ended = sending.count > LAST_COUNT or receiving.count > LAST_COUNT
    refill(channel, None if has_ended else (sending, receiving))
