"""Cases for OPAQUE. Both the client and the server run on the device."""

from collections.abc import Iterator, Mapping
from functools import partial
from io import BytesIO
from random import Random
from typing import Any

from opaquegen.hil.calls.outputs import NEVER_STARTED
from opaquegen.hil.kit.case import Case, Check, Origin, Story, edge_value, expecting
from opaquegen.hil.kit.inputs import flip, le, spoiled_elements, text, wrong_lengths
from opaquegen.hil.suites.opaque.script import STRINGS, Stretch, exchange, log_in, register
from opaquegen.reference.known_answers.opaque import (
    ANONYMOUS,
    EXCHANGES,
    UNKNOWN_USER,
    Exchange,
    ServerReply,
)
from opaquegen.reference.scalar import ORDER

_SMALL_ARGON2ID, _TOO_SMALL_ARGON2ID = (8, 1, 1), (7, 1, 1)
# The offsets at which KE2's masking nonce, masked key, envelope tag, server nonce and MAC begin.
_KE2_FIELDS = (32, 64, 128, 192, 256)
_KE2_KEYSHARE, _KE1_KEYSHARE = 224, 64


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


def _strings(known: ServerReply) -> dict[str, Any]:
    return {
        "context": known.context,
        "client_identity": known.client_identity,
        "server_identity": known.server_identity,
    }


def _check_keys(known: ServerReply, check: Check) -> None:
    keys = known.server_keys
    halves: dict[str, Any] = {"oprf_seed": keys[:64], "private_key": keys[64:96]}
    check("opaque_server_import", published={"keys": keys}, **halves)


def check_server_reply(known: ServerReply, check: Check) -> None:
    """Compare the server's keys, and its answer to KE1, with the published ones."""
    _check_keys(known, check)
    _server_login_start(known, check, published={"ke2": known.ke2})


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
    record = register(party, party, draws.read, *account, **_strings(known))
    _check_keys(known, check)
    draws = BytesIO(known.client_login_draws + known.server_login_draws)
    log_in(party, party, draws.read, record, *account, **_strings(known))


# Each of these makes one step of a published exchange, with `changes` to its arguments.


def _register_start(known: Exchange, check: Check, **changes: Any) -> Mapping[str, Any]:
    usual: dict[str, Any] = {"password": known.password, "random": known.register_start_draws}
    return check("opaque_client_register_start", **usual | changes)


def _server_register_start(known: Exchange, check: Check, **changes: Any) -> Mapping[str, Any]:
    usual: dict[str, Any] = {
        "request": known.request,
        "credential_id": known.credential_id,
        "keys": known.server_keys,
    }
    return check("opaque_server_register_start", **usual | changes)


def _register_finish(known: Exchange, check: Check, **changes: Any) -> Mapping[str, Any]:
    usual: dict[str, Any] = {
        "response": known.response,
        "password": known.password,
        "random": known.register_finish_draws,
    }
    return check("opaque_client_register_finish", **_strings(known) | usual | changes)


def _login_start(known: Exchange, check: Check, **changes: Any) -> Mapping[str, Any]:
    usual: dict[str, Any] = {"password": known.password, "random": known.client_login_draws}
    return check("opaque_client_login_start", **usual | changes)


def _server_login_start(known: ServerReply, check: Check, **changes: Any) -> Mapping[str, Any]:
    usual: dict[str, Any] = {
        "ke1": known.ke1,
        "record": known.record,
        "credential_id": known.credential_id,
        "keys": known.server_keys,
        "random": known.server_login_draws,
    }
    return check("opaque_server_login_start", **_strings(known) | usual | changes)


def _login_finish(known: Exchange, check: Check, **changes: Any) -> Mapping[str, Any]:
    usual: dict[str, Any] = {"ke2": known.ke2, "password": known.password}
    return check("opaque_client_login_finish", **_strings(known) | usual | changes)


def _failing_callbacks(known: Exchange, check: Check) -> None:
    for tape in (None, b"", le(ORDER, 64)):
        _register_start(known, check, random=tape)
    for size in (0, 64, 96):
        _login_start(known, check, random=known.client_login_draws[:size])
    for size in (0, 32, 64):
        _server_login_start(known, check, random=known.server_login_draws[:size])
        check("opaque_server_keygen", random=bytes(size))
        check("opaque_server_fake_record", random=bytes(size))
    registering, logging_in = _register_start(known, check), _login_start(known, check)
    _register_finish(known, check, state=registering["state"], random=b"")
    bad_costs = [_TOO_SMALL_ARGON2ID] if "argon2id" in check.parts else []
    for stretch in (None, "failing", *bad_costs):
        _register_finish(known, check, state=registering["state"], stretch=stretch)
        _login_finish(known, check, state=logging_in["state"], stretch=stretch)


def _bad_registrations(known: Exchange, check: Check) -> None:
    for private_key in (0, ORDER, ORDER - 1):
        check("opaque_server_import", oprf_seed=bytes(64), private_key=le(private_key))
    for request in wrong_lengths(known.request) + spoiled_elements(known.request, 0):
        _server_register_start(known, check, request=request)
    state = _register_start(known, check)["state"]
    spoiled = spoiled_elements(known.response, 0) + spoiled_elements(known.response, 32)
    for response in wrong_lengths(known.response) + spoiled:
        _register_finish(known, check, state=state, response=response)
    _register_finish(known, check, state=state, password=b"another")
    for record in wrong_lengths(known.record) + spoiled_elements(known.record, 0):
        check("opaque_server_register_finish", record=record)


def _bad_logins(known: Exchange, check: Check) -> None:
    spoiled = spoiled_elements(known.ke1, 0) + spoiled_elements(known.ke1, _KE1_KEYSHARE)
    for ke1 in wrong_lengths(known.ke1) + spoiled:
        _server_login_start(known, check, ke1=ke1)
    client = _login_start(known, check)["state"]
    spoiled = spoiled_elements(known.ke2, 0) + spoiled_elements(known.ke2, _KE2_KEYSHARE)
    for ke2 in wrong_lengths(known.ke2) + spoiled + [flip(known.ke2, at) for at in _KE2_FIELDS]:
        _login_finish(known, check, state=client, ke2=ke2)
    _login_finish(known, check, state=client, password=b"wrong")
    _login_finish(known, check, state=client, context=b"another")
    server = _server_login_start(known, check)["state"]
    for ke3 in (*wrong_lengths(known.ke3), flip(known.ke3, 0), flip(known.ke3, 63)):
        check("opaque_server_login_finish", state=server, ke3=ke3)


def _calls_out_of_order(known: Exchange, check: Check) -> None:
    registering, logging_in = _register_start(known, check), _login_start(known, check)
    finished = _login_finish(known, check, state=logging_in["state"])
    for state in (NEVER_STARTED, finished["state"], registering["state"]):
        _login_finish(known, check, state=state)
    for state in (NEVER_STARTED, logging_in["state"]):
        _register_finish(known, check, state=state)
    check("opaque_server_login_finish", state=NEVER_STARTED, ke3=known.ke3)


def fixed_cases() -> Iterator[Case]:
    yield edge_value("stretch_identity", **{"in": bytes(range(64))})
    for known in EXCHANGES:
        script = partial(check_exchange, known)
        yield Case(
            "RFC 9807 exchange", Origin.KNOWN, script, story=_STORY if known is ANONYMOUS else None
        )
    yield Case("RFC 9807 unknown user", Origin.KNOWN, partial(check_server_reply, UNKNOWN_USER))
    for name, trouble in (
        ("failing callbacks", _failing_callbacks),
        ("bad registration messages", _bad_registrations),
        ("bad login messages", _bad_logins),
        ("calls out of order", _calls_out_of_order),
    ):
        yield Case(name, Origin.EDGE, partial(trouble, ANONYMOUS))


def random_exchange(check: Check, random: Random) -> None:
    stretches: list[Stretch] = ["identity"]
    if "argon2id" in check.parts:
        stretches.append(_SMALL_ARGON2ID)
    strings: dict[str, Any] = {name: text(random) for name in STRINGS}
    seeds: dict[str, Any] = {"seed": random.random(), "registration_seed": random.random()}
    exchange(check, check, stretch=random.choice(stretches), **seeds, **strings)
