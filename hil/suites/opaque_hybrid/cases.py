"""Cases for the hybrid login: a known answer, and the checks that the plain cases do not reach."""

from collections.abc import Iterator
from io import BytesIO
from random import Random
from typing import Any

from opaquegen.hil.calls.outputs import GARBLED
from opaquegen.hil.calls.script import Outputs
from opaquegen.hil.kit.case import Case, Check, Origin, edge_case, expecting
from opaquegen.hil.kit.inputs import flip, overwrite, text
from opaquegen.hil.kit.near_misses import too_long
from opaquegen.hil.suites.ml_kem.cases import unreduced_keys
from opaquegen.hil.suites.opaque.script import STRINGS
from opaquegen.hil.suites.opaque_hybrid.functions import (
    CLIENT_FINISH,
    CLIENT_START,
    SERVER_FINISH,
    SERVER_START,
)
from opaquegen.hil.suites.opaque_hybrid.script import exchange, log_in
from opaquegen.reference import opaque
from opaquegen.reference.known_answers.opaque_hybrid import LOGIN

_USER: dict[str, Any] = {"password": LOGIN.password, "context": LOGIN.context}


def _known_login(check: Check) -> None:
    key = {"session_key": LOGIN.session_key}
    party = expecting(check, {CLIENT_FINISH: {"ke3": LOGIN.ke3, **key}, SERVER_FINISH: key})
    draws = BytesIO(LOGIN.client_draws + LOGIN.server_draws)
    account = (LOGIN.record, LOGIN.server_keys, LOGIN.credential_id)
    log_in(party, party, draws.read, *account, **_USER)


def _start(check: Check, **changes: Any) -> Outputs:
    usual: dict[str, Any] = {**_USER, "random": LOGIN.client_draws}
    return check(CLIENT_START, **usual | changes)


def _answer(check: Check, ke1: bytes, **changes: Any) -> Outputs:
    usual: dict[str, Any] = {
        "record": LOGIN.record,
        "credential_id": LOGIN.credential_id,
        "keys": LOGIN.server_keys,
        "context": LOGIN.context,
        "random": LOGIN.server_draws,
    }
    return check(SERVER_START, ke1=ke1, **usual | changes)


def _server_refusals(check: Check) -> None:
    ke1 = _start(check)["ke1"]
    plain = ke1[: opaque.KE1_SIZE]
    for bad in (plain, ke1 + b"\0", plain + unreduced_keys()[0], overwrite(ke1, 0, bytes(32))):
        _answer(check, bad)
    for record in (LOGIN.record[:-1], LOGIN.record + b"\0"):
        _answer(check, ke1, record=record)
    _answer(check, b"", keys=bytes(len(LOGIN.server_keys)))
    _answer(check, b"", random=None)
    _answer(check, ke1, random=4)  # the draw of m


def _too_long_strings(check: Check) -> None:
    for changes in too_long("credential_id", "context"):
        _answer(check, b"", **changes)


def _client_refusals(check: Check) -> None:
    for failing in (3, 4, LOGIN.client_draws[:-1]):  # at the plain login's last draw, d and z
        _start(check, random=failing)
    started = _start(check)
    ke2, state = _answer(check, started["ke1"])["ke2"], started["state"]
    end_of_mac, end_of_ciphertext = opaque.KE2_SIZE - 1, len(ke2) - 1
    for bad in (ke2[: opaque.KE2_SIZE], flip(ke2, end_of_mac), flip(ke2, end_of_ciphertext)):
        check(CLIENT_FINISH, state=state, ke2=bad, **_USER)
    check(CLIENT_FINISH, state=GARBLED, ke2=ke2, **_USER)


def fixed_cases() -> Iterator[Case]:
    yield Case("opaque-ke's hybrid login", Origin.KNOWN, _known_login)
    yield edge_case("hybrid server's refusals", _server_refusals)
    yield edge_case("hybrid server's longest strings", _too_long_strings)
    yield edge_case("hybrid client's refusals", _client_refusals)


def random_login(check: Check, random: Random) -> None:
    texts: dict[str, Any] = {name: text(random) for name in STRINGS}
    exchange(check, check, seed=random.random(), **texts)
