"""Cases for OPAQUE. Both the client and the server run on the device."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from random import Random
from typing import Any

from opaquegen.hil.kit.case import Case, Check, Origin, Story, edge_value, expecting
from opaquegen.hil.kit.inputs import text
from opaquegen.hil.suites.opaque.edges import edge_cases
from opaquegen.hil.suites.opaque.script import STRINGS, Stretch, exchange, log_in, register
from opaquegen.hil.suites.opaque.steps import server_login_start, strings
from opaquegen.reference.known_answers.opaque import (
    ANONYMOUS,
    EXCHANGES,
    UNKNOWN_USER,
    Exchange,
    ServerReply,
)

_SMALL_ARGON2ID = (8, 1, 1)

_STORY = Story(
    "RFC 9807's first exchange, as the device computed both of its sides:",
    (
        ("register: client sends request", "opaque_client_register_start", "request"),
        ("          server sends response", "opaque_server_register_start", "response"),
        ("          client sends record", "opaque_client_register_finish", "record"),
        ("log in:   client sends KE1", "opaque_client_login_start", "ke1"),
        ("          server sends KE2", "opaque_server_login_start", "ke2"),
        ("          client sends KE3", "opaque_client_login_finish", "ke3"),
        ("          client's session key", "opaque_client_login_finish", "session_key"),
        ("          server's session key", "opaque_server_login_finish", "session_key"),
    ),
)


def _check_keys(known: ServerReply, check: Check) -> None:
    keys = known.server_keys
    halves: dict[str, Any] = {"oprf_seed": keys[:64], "private_key": keys[64:96]}
    check("opaque_server_import", published={"keys": keys}, **halves)


def check_server_reply(known: ServerReply, check: Check) -> None:
    """Compare the server's keys, and its answer to KE1, with the published ones."""
    _check_keys(known, check)
    server_login_start(known, check, published={"ke2": known.ke2})


def check_exchange(known: Exchange, check: Check) -> None:
    """Compare every output of a registration and a login with the published one."""
    export_key, session_key = {"export_key": known.export_key}, {"session_key": known.session_key}
    party = expecting(
        check,
        {
            "opaque_client_register_start": {"request": known.request},
            "opaque_server_register_start": {"response": known.response},
            "opaque_client_register_finish": {"record": known.record, **export_key},
            "opaque_server_register_finish": {"status": 0},
            "opaque_client_login_start": {"ke1": known.ke1},
            "opaque_server_login_start": {"ke2": known.ke2},
            "opaque_client_login_finish": {"ke3": known.ke3, **export_key, **session_key},
            "opaque_server_login_finish": session_key,
        },
    )
    account = (known.server_keys, known.credential_id, known.password)
    draws = BytesIO(known.register_start_draws + known.register_finish_draws)
    record = register(party, party, draws.read, *account, **strings(known))
    _check_keys(known, check)
    draws = BytesIO(known.client_login_draws + known.server_login_draws)
    log_in(party, party, draws.read, record, *account, **strings(known))


def fixed_cases() -> Iterator[Case]:
    yield edge_value("stretch_identity", **{"in": bytes(range(64))})
    for known in EXCHANGES:
        script = partial(check_exchange, known)
        yield Case(
            "RFC 9807 exchange", Origin.KNOWN, script, story=_STORY if known is ANONYMOUS else None
        )
    yield Case("RFC 9807 unknown user", Origin.KNOWN, partial(check_server_reply, UNKNOWN_USER))
    yield from edge_cases()


def random_exchange(check: Check, random: Random) -> None:
    stretches: list[Stretch] = ["identity"]
    if "argon2id" in check.parts:
        stretches.append(_SMALL_ARGON2ID)
    texts: dict[str, Any] = {name: text(random) for name in STRINGS}
    seeds: dict[str, Any] = {"seed": random.random(), "registration_seed": random.random()}
    exchange(check, check, stretch=random.choice(stretches), **seeds, **texts)
