"""Cases for AuCPace. Both the client and the server run on the device."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random
from typing import Any

from opaquegen.hil.kit.case import Case, Check, Origin
from opaquegen.hil.kit.inputs import text
from opaquegen.hil.suites.aucpace.edges import CHALLENGE_SALT, RECORD_VERIFIER, edge_cases
from opaquegen.hil.suites.aucpace.script import log_in, make_partial, register
from opaquegen.reference.aucpace import PARAMETERS_SIZE, Augmentation, SaltKind
from opaquegen.reference.known_answers import aucpace as known

_USER: dict[str, Any] = {"username": known.USERNAME, "password": known.PASSWORD}


def _published_values(check: Check) -> None:
    """The draft publishes no whole login, but each of its values is the output of some step."""
    verifier = f"@{RECORD_VERIFIER}"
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
        published={f"challenge@{CHALLENGE_SALT}": known.UQ},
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
    for salt_kind, augmentation in product(SaltKind, Augmentation):
        fake = check(
            "aucpace_server_fake_record",
            username=known.USERNAME,
            database_seed=known.SALT,
            augmentation=augmentation,
            salt_kind=salt_kind,
            parameters=known.Q[:PARAMETERS_SIZE],
            random=bytes(range(64)),
        )
    _log_in(check, Random(0), fake["record"], _USER)


def fixed_cases() -> Iterator[Case]:
    yield Case("AuCPace draft 09", Origin.KNOWN, _published_values)
    for kinds in product(SaltKind, Augmentation):
        name = f"AuCPace, {kinds[0].name.lower()} salt, {kinds[1].name.lower()} augmentation"
        yield Case(name, Origin.EDGE, partial(_exchange, *kinds, random=Random(name)))
    yield Case("AuCPace unknown user", Origin.EDGE, _unknown_user)
    yield from edge_cases()


def random_exchange(check: Check, random: Random) -> None:
    _exchange(random.choice(list(SaltKind)), random.choice(list(Augmentation)), check, random)
