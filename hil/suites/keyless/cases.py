"""Cases for the keyless server. The holder runs on the device too, inside the callbacks."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from opaquegen.hil.kit.case import Case, Check, Origin, edge_case
from opaquegen.hil.kit.inputs import ALL_ONES, le, overwrite, text
from opaquegen.hil.kit.near_misses import (
    NEARLY_IDENTITY,
    longest,
    nearly_zero,
    spoiled_elements,
    too_long,
    wrong_lengths,
)
from opaquegen.hil.suites.keyless.functions import FAILING
from opaquegen.hil.suites.keyless.script import keyless
from opaquegen.hil.suites.opaque.script import STRINGS, exchange
from opaquegen.hil.suites.opaque.steps import Steps, server_login_start
from opaquegen.reference.known_answers.opaque import ANONYMOUS as KNOWN
from opaquegen.reference.known_answers.opaque import EXCHANGES, UNKNOWN_USER
from opaquegen.reference.scalar import ORDER

_KE1_KEYSHARE = _KEYS_PRIVATE = 64  # where these fields begin
_NO_KEYS = [le(key) for key in (0, ORDER, ALL_ONES)]
_CONFIG_STRINGS = ("context", "client_identity", "server_identity")


def _published_exchanges(check: Check) -> None:
    for known in EXCHANGES:
        steps = Steps(keyless(check), known)
        steps.server_register_start(published={"response": known.response})
        state = steps.server_login_start(published={"ke2": known.ke2})["state"]
        steps.server_login_finish(state=state, published={"session_key": known.session_key})
    server_login_start(UNKNOWN_USER, keyless(check), published={"ke2": UNKNOWN_USER.ke2})


def _failing_callbacks(check: Check) -> None:
    steps = Steps(keyless(check))
    for callback in (None, FAILING, *_NO_KEYS):
        steps.server_register_start(oprf_key=callback)
        steps.server_login_start(oprf_key=callback)
    for callback in (None, FAILING):
        steps.server_register_start(diffie_hellman=callback)
        steps.server_login_start(diffie_hellman=callback)
    for key in (le(ORDER - 1), *nearly_zero()):
        steps.server_register_start(oprf_key=key)
    for source in (None, 1, 2, 3):
        steps.server_login_start(random=source)
    # Two faults at once show the order of the checks.
    steps.server_login_start(oprf_key=FAILING, random=1)
    steps.server_login_start(diffie_hellman=FAILING, random=3)
    steps.server_login_start(oprf_key=FAILING, ke1=b"")
    steps.server_register_start(oprf_key=FAILING, request=b"")


def _bad_messages(check: Check) -> None:
    steps = Steps(keyless(check))
    for request in wrong_lengths(KNOWN.request) + spoiled_elements(KNOWN.request):
        steps.server_register_start(request=request)
    spoiled = spoiled_elements(KNOWN.ke1) + spoiled_elements(KNOWN.ke1, _KE1_KEYSHARE)
    for ke1 in wrong_lengths(KNOWN.ke1) + spoiled:
        steps.server_login_start(ke1=ke1)
    for record in wrong_lengths(KNOWN.record) + spoiled_elements(KNOWN.record):
        steps.server_login_start(record=record)


def _bad_questions(check: Check) -> None:
    multiply = partial(check, "keyless_holder_diffie_hellman")
    for element in spoiled_elements(KNOWN.request) + NEARLY_IDENTITY:
        multiply(element=element, keys=KNOWN.server_keys)
    for key in _NO_KEYS:
        keys = overwrite(KNOWN.server_keys, _KEYS_PRIVATE, key)
        multiply(element=KNOWN.request, keys=keys)
        check("keyless_holder_oprf_key", credential_id=b"", keys=keys)


def _long_strings(check: Check) -> None:
    """A fixed answer saves hashing the longest credential ID more than once."""
    steps = Steps(keyless(check))
    for change in too_long("credential_id") + longest("credential_id")[:1]:
        check("keyless_holder_oprf_key", keys=KNOWN.server_keys, **change)
        steps.server_register_start(oprf_key=le(1), **change)
        steps.server_login_start(oprf_key=le(1), **change)
    for change in too_long(*_CONFIG_STRINGS) + longest(*_CONFIG_STRINGS)[-1:]:
        steps.server_login_start(**change)


def fixed_cases() -> Iterator[Case]:
    yield Case("RFC 9807 through a key holder", Origin.KNOWN, _published_exchanges)
    yield edge_case("failing key holder", _failing_callbacks)
    yield edge_case("bad messages for a keyless server", _bad_messages)
    yield edge_case("bad questions for a key holder", _bad_questions)
    yield edge_case("long strings for a keyless server", _long_strings)


def random_login(check: Check, random: Random) -> None:
    texts: dict[str, Any] = {name: text(random) for name in STRINGS}
    exchange(check, keyless(check), registration_seed=random.random(), **texts)
