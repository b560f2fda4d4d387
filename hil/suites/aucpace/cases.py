"""Cases for AuCPace. Both the client and the server run on the device."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random
from typing import Any

from opaquegen.hil.calls.outputs import NEVER_STARTED
from opaquegen.hil.kit.case import Case, Check, Origin
from opaquegen.hil.kit.inputs import overwrite, text, wrong_lengths
from opaquegen.hil.suites.aucpace.script import log_in, make_partial, register
from opaquegen.reference.aucpace import PARAMETERS_SIZE, Augmentation, SaltKind
from opaquegen.reference.known_answers import aucpace as known

_RECORD_SALT = 2 + PARAMETERS_SIZE
_RECORD_VERIFIER = _RECORD_SALT + 32
_CHALLENGE_SALT = 1 + PARAMETERS_SIZE
_USER: dict[str, Any] = {"username": known.USERNAME, "password": known.PASSWORD}
_LOW_ORDER = bytes(32)


def _published_values(check: Check) -> None:
    """The draft publishes no whole login, but each of its values is the output of some step."""
    verifier = f"@{_RECORD_VERIFIER}"
    imported = check(
        "aucpace_server_import",
        salt=known.SALT,
        hash=known.PASSWORD_HASH,
        published={f"record{verifier}": known.W},
    )
    check(
        "aucpace_server_make_partial",
        record=imported["record"],
        random=known.SERVER_SCALAR,
        published={f"partial{verifier}": known.XW},
    )
    check("aucpace_client_login_start", random=known.R, published={"request": known.U}, **_USER)
    strong = check("aucpace_client_register", random=known.Q, salt_kind=SaltKind.STRONG, **_USER)
    check(
        "aucpace_server_login_start",
        request=known.U,
        record=strong["record"],
        username=known.USERNAME,
        random=bytes(range(64)),
        published={f"challenge@{_CHALLENGE_SALT}": known.UQ},
    )


def _log_in(check: Check, random: Random, record: bytes, user: dict[str, Any]) -> None:
    session = {"session_id": random.randbytes(16), "channel_id": text(random)}
    log_in(check, check, random.randbytes, record, **user, **session)


def _exchange(salt_kind: int, augmentation: int, check: Check, random: Random) -> None:
    user: dict[str, Any] = {"username": text(random), "password": text(random)}
    parameters = random.randbytes(PARAMETERS_SIZE)
    record = register(check, random.randbytes, salt_kind=salt_kind, parameters=parameters, **user)
    if augmentation == Augmentation.PARTIAL:
        record = make_partial(check, random.randbytes, record)
    check("aucpace_server_check_record", record=record)
    _log_in(check, random, record, user)


def _unknown_user(check: Check) -> None:
    for augmentation in Augmentation:
        fake = check(
            "aucpace_server_fake_record",
            username=known.USERNAME,
            database_seed=known.SALT,
            augmentation=augmentation,
            salt_kind=SaltKind.PLAIN,
            random=bytes(range(64)),
        )
    _log_in(check, Random(0), fake["record"], _USER)


def _failures(check: Check) -> None:
    make_record = partial(check, "aucpace_client_register", salt_kind=SaltKind.PLAIN, **_USER)
    make_record(random=b"")
    for password_hash in (None, "failing"):
        make_record(random=known.SALT, password_hash=password_hash)
    record = make_record(random=known.SALT)["record"]
    for bad in (*wrong_lengths(record), overwrite(record, _RECORD_VERIFIER, _LOW_ORDER)):
        check("aucpace_server_check_record", record=bad)
    answer = partial(
        check, "aucpace_server_login_start", record=record, username=b"", random=bytes(range(64))
    )
    for request in (*wrong_lengths(known.U), _LOW_ORDER):
        answer(request=request)
    server = answer(request=known.U)
    client = check("aucpace_client_login_start", random=known.R, **_USER)
    respond = partial(check, "aucpace_client_login_respond", random=known.Q, **_USER)
    for challenge in (*wrong_lengths(server["challenge"]), server["challenge"][:-32] + _LOW_ORDER):
        respond(state=client["state"], challenge=challenge)
    respond(state=NEVER_STARTED, challenge=server["challenge"])
    check("aucpace_client_login_finish", state=client["state"], confirmation=b"")
    check("aucpace_server_login_finish", state=server["state"], response=b"")


def fixed_cases() -> Iterator[Case]:
    yield Case("AuCPace draft 09", Origin.KNOWN, _published_values)
    for kinds in product(SaltKind, Augmentation):
        name = f"AuCPace, {kinds[0].name.lower()} salt, {kinds[1].name.lower()} augmentation"
        yield Case(name, Origin.EDGE, partial(_exchange, *kinds, random=Random(name)))
    yield Case("AuCPace unknown user", Origin.EDGE, _unknown_user)
    yield Case("AuCPace failures", Origin.EDGE, _failures)


def random_exchange(check: Check, random: Random) -> None:
    _exchange(random.choice(list(SaltKind)), random.choice(list(Augmentation)), check, random)
