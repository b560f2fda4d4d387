"""AuCPace25519 (draft-haase-aucpace-09). Experimental, and not constant-time.

Each function matches the one of the same name in aucpace.h. This is one interpretation of the
draft, described in docs/aucpace.md; it has not been tested against any other implementation. The
draft writes points as capital letters: its X is `x_point` here, and so on.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from opaquegen.reference import aucpace25519 as suite
from opaquegen.reference.aucpace25519 import TAG_SIZE, check_points
from opaquegen.reference.cpace import lv_cat
from opaquegen.reference.errors import ArgumentError, MessageError
from opaquegen.reference.exchange import (
    Random,
    State,
    check_size,
    check_strings,
    check_tag,
    draw,
    refill,
    require,
    split,
    stretched,
    take,
)
from opaquegen.reference.hashing import HASH_SIZE, sha512
from opaquegen.reference.x25519 import x25519

__all__ = [
    "Augmentation",
    "Config",
    "SaltKind",
    "client_login_finish",
    "client_login_respond",
    "client_login_start",
    "client_register",
    "server_check_record",
    "server_fake_record",
    "server_import",
    "server_login_finish",
    "server_login_start",
    "server_make_partial",
]

PasswordHash = Callable[[bytes, bytes, bytes, bytes], bytes]

PARAMETERS_SIZE = 16
_RECORD_FIELDS = (1, 1, PARAMETERS_SIZE, 32, 32, 32)
_CHALLENGE_FIELDS = (1, PARAMETERS_SIZE, 32, 32, 32)

RECORD_SIZE = sum(_RECORD_FIELDS)
REQUEST_SIZE = 32
CHALLENGE_SIZE = sum(_CHALLENGE_FIELDS)
RESPONSE_SIZE = 32 + TAG_SIZE
CONFIRMATION_SIZE = TAG_SIZE
KEY_SIZE = HASH_SIZE

_Kind = TypeVar("_Kind", bound=IntEnum)


class SaltKind(IntEnum):
    """The server sends a plain salt to anyone who asks. It never reveals a strong one."""

    PLAIN = 1
    STRONG = 2


class Augmentation(IntEnum):
    """A partial record saves the server two X25519 operations at each login.

    The price is that whoever steals it can log in to that server without the password.
    """

    FULL = 1
    PARTIAL = 2


@dataclass(frozen=True, kw_only=True)
class Config:
    """`password_hash(password, username, salt, parameters)` returns 32 bytes, on clients only.

    `salt_kind` and `parameters` go into new records. At login the parameters come from a server
    that is not yet authenticated, so `password_hash` must raise if they are unreasonable.
    """

    random: Random | None = None
    password_hash: PasswordHash | None = None
    session_id: bytes = b""
    channel_id: bytes = b""
    salt_kind: int = 0
    parameters: bytes = bytes(PARAMETERS_SIZE)


@dataclass(frozen=True)
class _Record:
    """`salt` is q if the salt is strong. `verifier` is W, or WX in a partial record."""

    augmentation: Augmentation
    salt_kind: SaltKind
    sigma: bytes
    salt: bytes
    verifier: bytes
    x_point: bytes = bytes(32)

    @classmethod
    def parse(cls, record: bytes) -> _Record:
        augmentation, salt_kind, *rest = split("record", record, *_RECORD_FIELDS)
        parsed = cls(_sent_kind(Augmentation, augmentation), _sent_kind(SaltKind, salt_kind), *rest)
        check_points(parsed.verifier)
        if parsed.augmentation is Augmentation.PARTIAL:
            check_points(parsed.x_point)
        elif any(parsed.x_point):
            raise MessageError("a fully augmented record ends in 32 zero bytes")
        return parsed

    def __bytes__(self) -> bytes:
        kinds = bytes([self.augmentation, self.salt_kind])
        return kinds + self.sigma + self.salt + self.verifier + self.x_point

    def fixed(self, x: bytes) -> _Record:
        """This fully augmented record, with the server's scalar x applied."""
        wx, x_point = x25519(x, self.verifier), x25519(x)
        return _Record(Augmentation.PARTIAL, self.salt_kind, self.sigma, self.salt, wx, x_point)


@dataclass(frozen=True)
class _AwaitingChallenge:
    r: bytes
    request: bytes


@dataclass(frozen=True)
class _AwaitingResponse:
    ya: bytes
    ya_point: bytes


def client_register(username: bytes, password: bytes, config: Config) -> bytes:
    """Make a fully augmented record. Send it to the server over a secure channel."""
    random = require(config.random, "random")
    password_hash = require(config.password_hash, "password_hash")
    check_strings(username=username, password=password)
    salt_kind = _new_salt_kind(config)
    salt = stored = draw(random, 32)
    if salt_kind is SaltKind.STRONG:
        salt = x25519(stored, suite.password_point(username, password))
    w = stretched(lambda: password_hash(password, username, salt, config.parameters), 32)
    return bytes(_Record(Augmentation.FULL, salt_kind, config.parameters, stored, x25519(w)))


def server_check_record(record: bytes) -> None:
    """Check the length and encoding of an uploaded record, before it is stored."""
    _Record.parse(record)


def server_import(salt: bytes, hash: bytes, config: Config) -> bytes:
    """Make a record from the salt and the hash w that an ordinary password database holds."""
    check_size("salt", salt, 32)
    check_size("hash", hash, 32)
    check_size("config.parameters", config.parameters, PARAMETERS_SIZE)
    return bytes(_Record(Augmentation.FULL, SaltKind.PLAIN, config.parameters, salt, x25519(hash)))


def server_make_partial(record: bytes, config: Config) -> bytes:
    """Make a partial record from a full one: draw x, store X and WX, and discard x and W."""
    random = require(config.random, "random")
    full = _Record.parse(record)
    if full.augmentation is not Augmentation.FULL:
        raise MessageError("this record is partially augmented already")
    return bytes(full.fixed(draw(random, 32)))


def server_fake_record(
    username: bytes, database_seed: bytes, augmentation: int, config: Config
) -> bytes:
    """Make the fake record that the draft prescribes for an unknown user."""
    random = require(config.random, "random")
    check_strings(username=username)
    check_size("database_seed", database_seed, 32)
    kind, salt_kind = _chosen_kind(Augmentation, augmentation), _new_salt_kind(config)
    verifier = suite.map_to_group(draw(random, 64))
    digest = sha512(username + database_seed)
    salt, x = digest[:32], digest[32:]
    # A real partial record shows the same X at every login, so a fake one must too.
    x_point = x25519(x) if kind is Augmentation.PARTIAL else bytes(32)
    return bytes(_Record(kind, salt_kind, config.parameters, salt, verifier, x_point))


def client_login_start(username: bytes, password: bytes, config: Config) -> tuple[State, bytes]:
    """Message 1: the state, and the request U to send with the username."""
    random = require(config.random, "random")
    _check_strings(config, username=username, password=password)
    r = draw(random, 32)
    request = x25519(r, suite.password_point(username, password))
    return State(_AwaitingChallenge(r, request)), request


def server_login_start(
    request: bytes, record: bytes, username: bytes, config: Config
) -> tuple[State, bytes]:
    """Message 2: the state, and the challenge (kind, sigma, salt or UQ, X, Ya)."""
    random = require(config.random, "random")
    _check_strings(config, username=username)
    check_points(*split("request", request, REQUEST_SIZE))
    entry = _Record.parse(record)

    if entry.augmentation is Augmentation.FULL:
        entry = entry.fixed(draw(random, 32))
    ya = draw(random, 32)
    salt = x25519(entry.salt, request) if entry.salt_kind is SaltKind.STRONG else entry.salt
    offer = bytes([entry.salt_kind]) + entry.sigma + salt + entry.x_point
    ya_point = x25519(ya, _generator(entry.verifier, username, request, offer, config))
    return State(_AwaitingResponse(ya, ya_point)), offer + ya_point


def client_login_respond(
    state: State, challenge: bytes, username: bytes, password: bytes, config: Config
) -> bytes:
    """Message 3: the response (Yb, Tb). `state` is kept for the finish."""
    started = take(state, _AwaitingChallenge)
    random = require(config.random, "random")
    password_hash = require(config.password_hash, "password_hash")
    _check_strings(config, username=username, password=password)
    kind, sigma, salt, x_point, ya_point = split("challenge", challenge, *_CHALLENGE_FIELDS)
    check_points(x_point, ya_point)
    if _sent_kind(SaltKind, kind) is SaltKind.STRONG:
        check_points(salt)
        salt = suite.inverse_x25519(started.r, salt)

    yb = draw(random, 32)
    w = stretched(lambda: password_hash(password, username, salt, sigma), 32)
    offer = challenge[: -len(ya_point)]
    yb_point = x25519(yb, _generator(x25519(w, x_point), username, started.request, offer, config))
    secrets = suite.session_secrets(config.session_id, x25519(yb, ya_point), ya_point, yb_point)
    refill(state, secrets)
    return yb_point + secrets.tb


def server_login_finish(state: State, response: bytes, config: Config) -> tuple[bytes, bytes]:
    """Message 4: the confirmation Ta, and the session key."""
    started = take(state, _AwaitingResponse)
    _check_strings(config)
    yb_point, tb = split("response", response, 32, TAG_SIZE)
    check_points(yb_point)
    k = x25519(started.ya, yb_point)
    secrets = suite.session_secrets(config.session_id, k, started.ya_point, yb_point)
    check_tag("the client's tag", tb, secrets.tb)
    return secrets.ta, secrets.sk


def client_login_finish(state: State, confirmation: bytes) -> bytes:
    """Check the server's confirmation, and return the session key."""
    secrets = take(state, suite.SessionSecrets)
    [ta] = split("confirmation", confirmation, TAG_SIZE)
    check_tag("the server's tag", ta, secrets.ta)
    return secrets.sk


def _generator(prs: bytes, username: bytes, request: bytes, offer: bytes, config: Config) -> bytes:
    """The generator for the CPace exchange inside AuCPace.

    Its channel identifier CI includes everything that was sent before Ya. If an attacker alters any
    of that, the two sides get different generators and the login fails.
    """
    ci = lv_cat(config.channel_id, username) + request + offer
    return suite.generator(prs, config.session_id, ci)


def _sent_kind(kinds: type[_Kind], byte: bytes) -> _Kind:
    if byte[0] not in list(kinds):
        raise MessageError(f"{byte[0]} is no {kinds.__name__}")
    return kinds(byte[0])


def _chosen_kind(kinds: type[_Kind], value: int) -> _Kind:
    if value not in list(kinds):
        raise ArgumentError(f"{value!r} is no {kinds.__name__}")
    return kinds(value)


def _new_salt_kind(config: Config) -> SaltKind:
    check_size("config.parameters", config.parameters, PARAMETERS_SIZE)
    return _chosen_kind(SaltKind, config.salt_kind)


def _check_strings(config: Config, **strings: bytes) -> None:
    check_strings(session_id=config.session_id, channel_id=config.channel_id, **strings)
