"""CPace (draft-irtf-cfrg-cpace-21) with SHA-512, on X25519 and ristretto255. Not constant-time.

Each function matches the one of the same name in cpace.h, except that `start` and `finish` take the
suite as their first argument. If the passwords differ, `finish` still succeeds on both sides, but
the two keys differ. Only `confirm_finish` authenticates the peer.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import IntEnum

from opaquegen.reference.errors import ArgumentError, MessageError, RandomError, StateError
from opaquegen.reference.exchange import (
    Random,
    State,
    check_size,
    check_strings,
    check_tag,
    deserialize_element,
    draw,
    require,
    split,
    take,
)
from opaquegen.reference.field import from_255_bits
from opaquegen.reference.hashing import BLOCK_SIZE, HASH_SIZE, concat, hmac_sha512, sha512
from opaquegen.reference.ristretto255 import Element
from opaquegen.reference.x25519 import elligator2, x25519

__all__ = [
    "RISTRETTO255",
    "X25519",
    "Config",
    "Result",
    "Role",
    "confirm_finish",
    "confirm_start",
    "finish",
    "start",
]

SHARE_SIZE = 32
TAG_SIZE = KEY_SIZE = HASH_SIZE


class Role(IntEnum):
    """Either one side is the initiator and the other the responder, or both are symmetric."""

    INITIATOR = 1
    RESPONDER = 2
    SYMMETRIC = 3


@dataclass(frozen=True, kw_only=True)
class Config:
    """In the draft, `channel_id` is CI, `session_id` is sid and `associated_data` ADa or ADb."""

    role: int
    random: Random | None = None
    channel_id: bytes = b""
    session_id: bytes = b""
    associated_data: bytes = b""


@dataclass(frozen=True)
class Result:
    """The draft's ISK and sid_output, and the two shares for confirmation."""

    session_key: bytes = field(repr=False)
    session_id: bytes
    share: bytes
    peer_share: bytes

    def __post_init__(self) -> None:
        check_size("session_key", self.session_key, KEY_SIZE)
        check_size("session_id", self.session_id, HASH_SIZE)
        check_size("share", self.share, SHARE_SIZE)
        check_size("peer_share", self.peer_share, SHARE_SIZE)


class Suite(ABC):
    """The draft's group environment G, on encoded scalars and elements. Its members are private."""

    dsi: bytes

    @abstractmethod
    def sample_scalar(self, random: Random) -> bytes: ...

    @abstractmethod
    def hash_to_generator(self, digest: bytes) -> bytes: ...

    @abstractmethod
    def scalar_mult_vfy(self, y: bytes, element: bytes) -> bytes:
        """Return y * element. Raises `MessageError` where the draft gets the identity, G.I."""

    def calculate_generator(self, prs: bytes, ci: bytes, sid: bytes) -> bytes:
        return self.hash_to_generator(sha512(generator_string(self.dsi, prs, ci, sid)))


class _X25519(Suite):
    """Section 8.2."""

    dsi = b"CPace255"

    def sample_scalar(self, random: Random) -> bytes:
        return draw(random, 32)

    def hash_to_generator(self, digest: bytes) -> bytes:
        return bytes(elligator2(from_255_bits(digest[:32])))

    def scalar_mult_vfy(self, y: bytes, element: bytes) -> bytes:
        product = x25519(y, element)
        if not any(product):
            raise MessageError("a point of low order is not allowed here")
        return product


class _Ristretto255(Suite):
    """Section 8.3."""

    dsi = b"CPaceRistretto255"

    def sample_scalar(self, random: Random) -> bytes:
        y = int.from_bytes(draw(random, 32), "little") % 2**252
        if y == 0:
            raise RandomError("the random source gave a zero scalar")
        return y.to_bytes(32, "little")

    def hash_to_generator(self, digest: bytes) -> bytes:
        return bytes(Element.from_hash(digest))

    def scalar_mult_vfy(self, y: bytes, element: bytes) -> bytes:
        return bytes(int.from_bytes(y, "little") * deserialize_element(element))


X25519: Suite = _X25519()
RISTRETTO255: Suite = _Ristretto255()


@dataclass(frozen=True)
class _Started:
    suite: Suite
    y: bytes
    share: bytes


@dataclass(frozen=True)
class _Confirming:
    expected_tag: bytes
    session_key: bytes


def prepend_len(data: bytes) -> bytes:
    """Section 6.3: the length in LEB128, then the data."""
    length, prefix = len(data), bytearray()
    while length >= 0x80:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*prefix, length]) + data


def lv_cat(*strings: bytes) -> bytes:
    return concat(map(prepend_len, strings))


def o_cat(a: bytes, b: bytes) -> bytes:
    return b"oc" + max(a, b) + min(a, b)


def generator_string(dsi: bytes, prs: bytes, ci: bytes, sid: bytes) -> bytes:
    """Section 8.1."""
    len_zpad = max(0, BLOCK_SIZE - len(prepend_len(prs)) - len(prepend_len(dsi)) - 1)
    return lv_cat(dsi, prs, bytes(len_zpad), ci, sid)


def start(suite: Suite, password: bytes, config: Config) -> tuple[State, bytes]:
    """Section 7.2: the state, and the share for the peer."""
    random = require(config.random, "random")
    _check_arguments(config, password=password)
    g = suite.calculate_generator(password, config.channel_id, config.session_id)
    y = suite.sample_scalar(random)
    share = suite.scalar_mult_vfy(y, g)
    return State(_Started(suite, y, share)), share


def finish(
    suite: Suite, state: State, peer_share: bytes, peer_data: bytes, config: Config
) -> Result:
    """Derive the key (sections 7.2 and 10.6). Success does not yet authenticate the peer."""
    started = take(state, _Started)
    if started.suite is not suite:
        raise StateError("this exchange was started with the other suite")
    _check_arguments(config, peer_data=peer_data)
    split("the peer's share", peer_share, SHARE_SIZE)
    if peer_share == started.share:
        raise MessageError("the peer's share is this side's own, sent back")
    k = suite.scalar_mult_vfy(started.y, peer_share)

    own, peer = lv_cat(started.share, config.associated_data), lv_cat(peer_share, peer_data)
    transcript = {
        Role.INITIATOR: own + peer,
        Role.RESPONDER: peer + own,
        Role.SYMMETRIC: o_cat(own, peer),
    }[Role(config.role)]
    isk = sha512(lv_cat(suite.dsi + b"_ISK", config.session_id, k) + transcript)
    sid_output = sha512(b"CPaceSidOutput" + transcript)
    return Result(isk, sid_output, started.share, peer_share)


def confirm_start(result: Result, peer_data: bytes, config: Config) -> tuple[State, bytes]:
    """Section 10.4 with HMAC-SHA512: the state, and the tag for the peer."""
    _check_arguments(config, peer_data=peer_data)
    if result.share == result.peer_share:
        raise ArgumentError("this is not the result of a finish that succeeded")
    mac_key = sha512(b"CPaceMac" + config.session_id + result.session_key)
    tag = hmac_sha512(mac_key, lv_cat(result.share, config.associated_data))
    expected_tag = hmac_sha512(mac_key, lv_cat(result.peer_share, peer_data))
    return State(_Confirming(expected_tag, result.session_key)), tag


def confirm_finish(state: State, peer_tag: bytes) -> bytes:
    """Section 10.4: the session key, once the peer has shown that it holds the same."""
    confirming = take(state, _Confirming)
    split("the peer's tag", peer_tag, TAG_SIZE)
    check_tag("the peer's tag", peer_tag, confirming.expected_tag)
    return confirming.session_key


def _check_arguments(config: Config, **strings: bytes) -> None:
    if config.role not in list(Role):
        raise ArgumentError(f"config.role must be a Role, not {config.role!r}")
    check_strings(
        channel_id=config.channel_id,
        session_id=config.session_id,
        associated_data=config.associated_data,
        **strings,
    )
