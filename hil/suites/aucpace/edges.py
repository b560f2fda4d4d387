"""Edge cases for AuCPace. Each makes one check fail alone, or only just pass."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from opaquegen.hil.calls.outputs import GARBLED, NEVER_STARTED
from opaquegen.hil.calls.parameters import counting
from opaquegen.hil.calls.script import Outputs
from opaquegen.hil.kit.case import Case, Check, edge_case
from opaquegen.hil.kit.inputs import ALL_ONES, arbitrary, le, overwrite
from opaquegen.hil.kit.near_misses import (
    CROSSING_LENGTHS,
    every_forgery,
    forgeries,
    longest,
    strings_of,
    too_long,
    wrong_lengths,
)
from opaquegen.hil.suites.aucpace.script import STRINGS, log_in, register
from opaquegen.reference import scalar
from opaquegen.reference.aucpace import PARAMETERS_SIZE, Augmentation, SaltKind
from opaquegen.reference.aucpace25519 import COFACTOR, DSI5, LOW_ORDER_POINTS
from opaquegen.reference.exchange import LONGEST_STRING
from opaquegen.reference.field import P
from opaquegen.reference.hashing import BLOCK_SIZE
from opaquegen.reference.known_answers import aucpace as known
from opaquegen.reference.x25519 import clamp

# Where fields begin.
RECORD_VERIFIER = 2 + PARAMETERS_SIZE + 32
_RECORD_X = RECORD_VERIFIER + 32
CHALLENGE_SALT = 1 + PARAMETERS_SIZE
_CHALLENGE_X, _CHALLENGE_YA = CHALLENGE_SALT + 32, CHALLENGE_SALT + 64
_RESPONSE_TAG = 32

_SESSION_STRINGS = ("session_id", "channel_id")
_BAD_KINDS = (0, 3, 0x81, 0x82)
_LOW_ORDER = [le(u) for u in (*LOW_ORDER_POINTS, P, P + 1)]
_LOW_ORDER += [le(u + 2**255) for u in (0, LOW_ORDER_POINTS[2], P - 1)]  # X25519 ignores that bit

_FULL = b"\1\1" + counting(PARAMETERS_SIZE) + known.SALT + known.W + bytes(32)
_PARTIAL = b"\2\2" + counting(PARAMETERS_SIZE) + known.Q + known.XW + known.U
_USER = {"username": known.USERNAME, "password": known.PASSWORD}
_USUAL: dict[str, dict[str, Any]] = {
    "client_register": {**_USER, "salt_kind": SaltKind.PLAIN, "random": known.SALT},
    "server_make_partial": {"record": _FULL, "random": known.SERVER_SCALAR},
    "server_fake_record": {
        "username": known.USERNAME,
        "database_seed": known.SALT,
        "augmentation": Augmentation.FULL,
        "salt_kind": SaltKind.PLAIN,
        "random": arbitrary("fake", 64),
    },
    "client_login_start": {**_USER, "random": known.R},
    "server_login_start": {
        "request": known.U,
        "record": _FULL,
        "username": known.USERNAME,
        "random": arbitrary("server", 64),
    },
    "client_login_respond": {
        **_USER,
        "challenge": b"\2" + counting(PARAMETERS_SIZE) + known.UQ + known.XW + known.W,
        "random": arbitrary("client", 32),
    },
    "server_login_finish": {"response": known.W + bytes(16)},
    "client_login_finish": {"confirmation": bytes(16)},
}
_CHALLENGE: bytes = _USUAL["client_login_respond"]["challenge"]


def _step(check: Check, name: str, **changes: Any) -> Outputs:
    return check(f"aucpace_{name}", **_USUAL.get(name, {}) | changes)


def _with_low_order(message: bytes, *offsets: int) -> list[bytes]:
    return [overwrite(message, offset, point) for offset in offsets for point in _LOW_ORDER]


def _with_bad_kinds(message: bytes, *offsets: int) -> list[bytes]:
    return [overwrite(message, offset, bytes([kind])) for offset in offsets for kind in _BAD_KINDS]


def _failing_callbacks(check: Check) -> None:
    state = _step(check, "client_login_start")["state"]
    for source in (None, 1):
        for name in ("client_register", "server_make_partial", "server_fake_record"):
            _step(check, name, random=source)
        _step(check, "client_login_start", random=source)
        _step(check, "server_login_start", random=source, record=_PARTIAL)
        _step(check, "client_login_respond", state=state, random=source)
    for source in (1, 2):
        _step(check, "server_login_start", random=source)
    for password_hash in (None, "failing"):
        _step(check, "client_register", password_hash=password_hash)
        _step(check, "client_login_respond", state=state, password_hash=password_hash)


def _bad_settings(check: Check) -> None:
    for kind in (0, 3, 257):
        _step(check, "client_register", salt_kind=kind)
        _step(check, "server_fake_record", salt_kind=kind)
        _step(check, "server_fake_record", augmentation=kind)


def _bad_records(check: Check) -> None:
    bad = wrong_lengths(_FULL) + _with_bad_kinds(_FULL, 0, 1) + _with_bad_kinds(_PARTIAL, 0, 1)
    bad += _with_low_order(_FULL, RECORD_VERIFIER) + forgeries(_FULL, _RECORD_X)
    bad += _with_low_order(_PARTIAL, RECORD_VERIFIER, _RECORD_X)
    nearly_low = [point for low in _LOW_ORDER[:7] for point in forgeries(low)]
    usable = [overwrite(_FULL, RECORD_VERIFIER, point) for point in nearly_low]
    for record in bad + usable:
        _step(check, "server_check_record", record=record)
    for record in bad[::3]:
        _step(check, "server_make_partial", record=record)
        _step(check, "server_login_start", record=record)
    _step(check, "server_make_partial", record=_PARTIAL)


def _bad_messages(check: Check) -> None:
    for request in wrong_lengths(known.U) + _LOW_ORDER:
        _step(check, "server_login_start", request=request)
    state = _step(check, "client_login_start")["state"]
    bad = wrong_lengths(_CHALLENGE) + _with_bad_kinds(_CHALLENGE, 0)
    bad += _with_low_order(_CHALLENGE, CHALLENGE_SALT, _CHALLENGE_X, _CHALLENGE_YA)
    zero_plain_salt = overwrite(b"\1" + _CHALLENGE[1:], CHALLENGE_SALT, bytes(32))  # allowed
    for challenge in (*bad, zero_plain_salt):
        _step(check, "client_login_respond", state=state, challenge=challenge)


def _forged_tags(check: Check) -> None:
    record = _step(check, "client_register")["record"]
    asked = _step(check, "client_login_start")
    server = _step(check, "server_login_start", request=asked["request"], record=record)
    client = _step(
        check, "client_login_respond", state=asked["state"], challenge=server["challenge"]
    )
    right = client["response"]
    for response in (
        wrong_lengths(right) + _with_low_order(right, 0) + forgeries(right, _RESPONSE_TAG)
    ):
        _step(check, "server_login_finish", state=server["state"], response=response)
    tag = _step(check, "server_login_finish", state=server["state"], response=right)["confirmation"]
    for confirmation in (tag, right[_RESPONSE_TAG:], *wrong_lengths(tag), *every_forgery(tag)):
        _step(check, "client_login_finish", state=client["state"], confirmation=confirmation)


def _calls_out_of_order(check: Check) -> None:
    asked = _step(check, "client_login_start")["state"]
    responded = _step(check, "client_login_respond", state=asked)["state"]
    serving = _step(check, "server_login_start")["state"]
    for state in (NEVER_STARTED, GARBLED, asked, responded, serving):
        for name in ("client_login_respond", "server_login_finish", "client_login_finish"):
            _step(check, name, state=state)
        _step(check, "client_login_respond", state=state, random=None, challenge=b"")
    _step(check, "server_login_start", random=None, request=b"")


def _blind_whose_inverse_is(near: int, step: int) -> bytes:
    """The first r for which 1 / (8 * clamp(r)) is `near`, or a few times `step` from it."""
    candidates = (scalar.invert(COFACTOR * inverse) for inverse in count(near, step))
    lifted = (c + n * scalar.ORDER for c in candidates for n in range(4, 8))
    return le(next(r for r in lifted if clamp(le(r)) == r))


def _extreme_blinds(check: Check) -> None:
    """An inverse of 2^252 or more takes a path of its own, which a random blind never does."""
    bounds = ((1, 1), (2**252 - 1, -1), (2**252, 1), (scalar.ORDER - 1, -1))
    for blind in (le(0), le(ALL_ONES), *(_blind_whose_inverse_is(*bound) for bound in bounds)):
        state = _step(check, "client_login_start", random=blind)["state"]
        _step(check, "client_login_respond", state=state)


def _padding_lengths(check: Check) -> None:
    exact_fit = BLOCK_SIZE - len(DSI5)
    for size in (exact_fit - 1, exact_fit, exact_fit + 1):
        _step(check, "client_login_start", password=counting(size))


def _login(check: Check, username: bytes, password: bytes, **session: bytes) -> None:
    def source(size: int) -> bytes:
        return arbitrary("drawn", size)

    _step(check, "server_fake_record", username=username)
    record = register(check, source, username, password, salt_kind=SaltKind.STRONG)
    log_in(check, check, source, record, username, password, **session)


def _longest_strings(check: Check) -> None:
    for change in longest("password", "username"):
        _step(check, "client_login_start", **change)
    _step(check, "server_fake_record", username=counting(LONGEST_STRING))
    for change in longest(*_SESSION_STRINGS):
        _step(check, "server_login_start", record=_PARTIAL, **change)


def _too_long_strings(check: Check) -> None:
    client, server = (_step(check, f"{side}_login_start")["state"] for side in ("client", "server"))
    for name, strings, state in (
        ("client_register", ("username", "password"), {}),
        ("server_fake_record", ("username",), {}),
        ("client_login_start", STRINGS, {}),
        ("server_login_start", ("username", *_SESSION_STRINGS), {}),
        ("client_login_respond", STRINGS, {"state": client}),
        ("server_login_finish", _SESSION_STRINGS, {"state": server}),
    ):
        for change in too_long(*strings):
            _step(check, name, **state, **change)


def edge_cases() -> Iterator[Case]:
    yield edge_case("failing AuCPace callbacks", _failing_callbacks)
    yield edge_case("bad AuCPace settings", _bad_settings)
    yield edge_case("bad AuCPace records", _bad_records)
    yield edge_case("bad AuCPace messages", _bad_messages)
    yield edge_case("forged AuCPace tags", _forged_tags)
    yield edge_case("AuCPace calls out of order", _calls_out_of_order)
    yield edge_case("extreme blinds", _extreme_blinds)
    yield edge_case("AuCPace padding lengths", _padding_lengths)
    for size in CROSSING_LENGTHS:
        yield edge_case(f"AuCPace strings of {size} bytes", _login, **strings_of(size, STRINGS))
    yield edge_case("longest AuCPace strings", _longest_strings)
    yield edge_case("too long AuCPace strings", _too_long_strings)
