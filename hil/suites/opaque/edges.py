"""Edge cases for OPAQUE. Each makes one check fail alone, or only just pass."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import count, product
from operator import xor
from typing import Any

from opaquegen.hil.calls.outputs import GARBLED, NEVER_STARTED
from opaquegen.hil.calls.parameters import counting
from opaquegen.hil.kit.case import Case, Check, edge_case
from opaquegen.hil.kit.inputs import ALL_ONES, flip, le, overwrite
from opaquegen.hil.kit.near_misses import (
    CROSSING_LENGTHS,
    NEARLY_IDENTITY,
    every_forgery,
    forgeries,
    longest,
    nearly_zero,
    spoiled_elements,
    strings_of,
    too_long,
    wrong_lengths,
)
from opaquegen.hil.suites.opaque.script import STRINGS, exchange
from opaquegen.hil.suites.opaque.steps import Steps
from opaquegen.reference import opaque, oprf, scalar, triple_dh
from opaquegen.reference.envelope import derive_credentials
from opaquegen.reference.exchange import LONGEST_STRING
from opaquegen.reference.hashing import expand_message_xmd
from opaquegen.reference.known_answers.opaque import ANONYMOUS as KNOWN
from opaquegen.reference.ristretto255 import IDENTITY, Element
from opaquegen.reference.scalar import ORDER

# Where fields begin.
_KE1_KEYSHARE = 64
_KE2_MASKING_NONCE, _KE2_MASKED_KEY, _KE2_NONCE, _KE2_KEYSHARE, _KE2_MAC = 32, 64, 192, 224, 256
_RECORD_NONCE, _RECORD_TAG = 96, 128
_KEYS_PRIVATE, _KEYS_PUBLIC = 64, 96

_CONFIG_STRINGS = ("context", "client_identity", "server_identity")
_TOO_SMALL_ARGON2ID = (7, 1, 1)


def _failing_random_source(check: Check) -> None:
    steps = Steps(check)
    for source in (None, b"", 1, bytes(64), le(ORDER, 64)):
        steps.register_start(random=source)
    for blind in nearly_zero():
        steps.register_start(random=blind + bytes(32))
    for source in (None, 1, 2, 3, bytes(128)):
        steps.login_start(random=source)
    for source in (None, 1, 2, 3):
        steps.server_login_start(random=source)
    for source in (None, 1, 2):
        check("opaque_server_keygen", random=source)
        check("opaque_server_fake_record", random=source)
    state = steps.register_start()["state"]
    for source in (None, 1):
        steps.register_finish(state=state, random=source)


def _failing_stretch(check: Check) -> None:
    steps = Steps(check)
    registering, logging_in = steps.register_start()["state"], steps.login_start()["state"]
    bad_costs = [_TOO_SMALL_ARGON2ID] if "argon2id" in check.parts else []
    for stretch in (None, "failing", *bad_costs):
        steps.register_finish(state=registering, stretch=stretch)
        steps.login_finish(state=logging_in, stretch=stretch)


def _server_keys(check: Check) -> None:
    steps = Steps(check)
    bad = [le(key) for key in (0, ORDER, ORDER + 1, 2**255 + 1, ALL_ONES)]
    for key in (*bad, le(ORDER - 1), *nearly_zero()):
        check("opaque_server_import", oprf_seed=counting(64), private_key=key)
    for key in bad:
        keys = overwrite(KNOWN.server_keys, _KEYS_PRIVATE, key)
        steps.server_register_start(keys=keys)
        steps.server_login_start(keys=keys)


def _near_misses(message: bytes, *elements: int) -> list[bytes]:
    """`elements` are offsets. The last copies have valid elements, which must not be refused."""
    spoiled = [copy for offset in elements for copy in spoiled_elements(message, offset)]
    valid = [overwrite(message, offset, each) for offset in elements for each in NEARLY_IDENTITY]
    return wrong_lengths(message) + spoiled + valid


def _bad_registrations(check: Check) -> None:
    steps = Steps(check)
    for request in _near_misses(KNOWN.request, 0):
        steps.server_register_start(request=request)
    state = steps.register_start()["state"]
    for response in _near_misses(KNOWN.response, 0, 32):
        steps.register_finish(state=state, response=response)
    for record in _near_misses(KNOWN.record, 0):
        check("opaque_server_register_finish", record=record)


def _changed_password(check: Check) -> None:
    """The library compares hashes of the two passwords, so these are chosen for their hashes."""

    def hashed(password: bytes) -> bytes:
        return expand_message_xmd(password, oprf.HASH_TO_GROUP_DST, 64)

    steps, right = Steps(check), hashed(KNOWN.password)
    state = steps.register_start()["state"]
    glances: list[Callable[[bytes], int]] = [
        lambda digest: digest[0],
        lambda digest: digest[-1],
        lambda digest: reduce(xor, digest),
    ]
    for glance in glances:
        guesses = (b"guess %d" % number for number in count())
        alike = next(guess for guess in guesses if glance(hashed(guess)) == glance(right))
        steps.register_finish(state=state, password=alike)


def _bad_logins(check: Check) -> None:
    steps = Steps(check)
    for ke1 in _near_misses(KNOWN.ke1, 0, _KE1_KEYSHARE):
        steps.server_login_start(ke1=ke1)
    for record in _near_misses(KNOWN.record, 0):
        steps.server_login_start(record=record)
    state = steps.login_start()["state"]
    altered = [flip(KNOWN.ke2, at) for at in (_KE2_MASKING_NONCE, _KE2_MASKED_KEY, _KE2_NONCE)]
    for ke2 in _near_misses(KNOWN.ke2, 0, _KE2_KEYSHARE) + altered:
        steps.login_finish(state=state, ke2=ke2)
    steps.login_finish(state=state, password=b"wrong")
    steps.login_finish(state=state, context=b"another")


def _forged_macs(check: Check) -> None:
    steps = Steps(check)
    client, server = steps.login_start()["state"], steps.server_login_start()["state"]
    for ke2 in forgeries(KNOWN.ke2, _KE2_MAC):
        steps.login_finish(state=client, ke2=ke2)
    for ke3 in wrong_lengths(KNOWN.ke3) + every_forgery(KNOWN.ke3):
        steps.server_login_finish(state=server, ke3=ke3)


def _forged_envelopes(check: Check) -> None:
    """The server answers from a forged record, so that its own MAC is right."""
    steps = Steps(check)
    state = steps.login_start()["state"]
    for record in forgeries(KNOWN.record, _RECORD_TAG):
        steps.login_finish(state=state, ke2=steps.server_login_start(record=record)["ke2"])


def _unusable_sealed_keys(check: Check) -> None:
    """The envelope and the MAC are right for a client that does not check the server's key."""
    steps, public_key = Steps(check), KNOWN.server_keys[_KEYS_PUBLIC:]
    state = steps.login_start()["state"]
    identity, *malformed = spoiled_elements(public_key)
    # Unchecked, the key's negative and its unreduced forms would decode as the key itself does.
    sealed = [(identity, IDENTITY), *((key, Element.decode(public_key)) for key in malformed)]
    sealed += [(key, Element.decode(key)) for key in NEARLY_IDENTITY]  # which are usable
    for (encoding, decoded), name in product(sealed, (b"", b"alice")):
        ke2 = _ke2_that_seals(steps, encoding, decoded, client_identity=name)
        steps.login_finish(state=state, ke2=ke2, client_identity=name)


def _ke2_that_seals(
    steps: Steps, server_key: bytes, decoded: Element, client_identity: bytes
) -> bytes:
    blind = scalar.from_bytes(KNOWN.register_start_draws)
    evaluated = Element.decode(KNOWN.response[:32])
    secret = opaque.randomize_password(KNOWN.password, blind, evaluated, opaque.stretch_identity)
    nonce = KNOWN.record[_RECORD_NONCE:_RECORD_TAG]
    client = derive_credentials(secret, nonce, server_key, b"", client_identity)
    body: bytes = steps.server_login_start(
        record=overwrite(KNOWN.record, _RECORD_TAG, client.auth_tag),
        keys=overwrite(KNOWN.server_keys, _KEYS_PUBLIC, server_key),
    )["ke2"][:_KE2_MAC]

    ephemeral, _ = triple_dh.derive_diffie_hellman_key_pair(KNOWN.client_login_draws[-32:])
    keyshare = Element.decode(body[_KE2_KEYSHARE:])
    products = (ephemeral * keyshare, ephemeral * decoded, client.client_private_key * keyshare)
    preamble = triple_dh.preamble(
        KNOWN.context, client_identity or client.client_public_key, KNOWN.ke1, server_key, body
    )
    return body + triple_dh.handshake(b"".join(map(bytes, products)), preamble).server_mac


def _calls_out_of_order(check: Check) -> None:
    """Some calls have two faults. The state comes first, then the arguments, then the message."""
    steps = Steps(check)
    registering, logging_in = steps.register_start()["state"], steps.login_start()["state"]
    serving = steps.server_login_start()["state"]
    finished = steps.login_finish(state=logging_in)["state"]
    for state in (NEVER_STARTED, GARBLED, finished, registering, serving):
        steps.login_finish(state=state)
    for state in (NEVER_STARTED, GARBLED, logging_in):
        steps.register_finish(state=state)
        steps.server_login_finish(state=state)
    steps.server_login_finish(state=NEVER_STARTED, ke3=bytes(64))
    steps.server_login_finish(state=NEVER_STARTED, ke3=b"")
    for state in (registering, logging_in):
        steps.register_finish(state=state, stretch=None, response=b"")
        steps.login_finish(state=state, stretch=None, ke2=b"")
    steps.server_login_start(random=None, ke1=b"")


def _too_long_strings(check: Check) -> None:
    steps = Steps(check)
    [password], [credential_id] = too_long("password"), too_long("credential_id")
    steps.register_start(**password)
    steps.login_start(**password)
    steps.server_register_start(**credential_id)
    registering, logging_in = steps.register_start()["state"], steps.login_start()["state"]
    for change in too_long("password", *_CONFIG_STRINGS):
        steps.register_finish(state=registering, **change)
        steps.login_finish(state=logging_in, **change)
    for change in too_long("credential_id", *_CONFIG_STRINGS):
        steps.server_login_start(**change)


def _longest_strings(check: Check) -> None:
    for change in longest("credential_id", *_CONFIG_STRINGS):
        Steps(check).server_login_start(**change)
    _exchange(check, password=counting(LONGEST_STRING))


def _exchange(check: Check, **arguments: Any) -> None:
    exchange(check, check, **arguments)


def edge_cases() -> Iterator[Case]:
    yield edge_case("failing random source", _failing_random_source)
    yield edge_case("failing stretch", _failing_stretch)
    yield edge_case("server keys", _server_keys)
    yield edge_case("bad registration messages", _bad_registrations)
    yield edge_case("password changed during registration", _changed_password)
    yield edge_case("bad login messages", _bad_logins)
    yield edge_case("forged MACs", _forged_macs)
    yield edge_case("forged envelopes", _forged_envelopes)
    yield edge_case("unusable server key in the envelope", _unusable_sealed_keys)
    yield edge_case("calls out of order", _calls_out_of_order)
    for size in (1, *CROSSING_LENGTHS[2:]):  # OPAQUE has no LEB128
        yield edge_case(f"OPAQUE strings of {size} bytes", _exchange, **strings_of(size, STRINGS))
    for name in ("client_identity", "server_identity"):
        yield edge_case(f"only a {name}", _exchange, **strings_of(32, [name]))
    yield edge_case("longest OPAQUE strings", _longest_strings)
    yield edge_case("too long OPAQUE strings", _too_long_strings)
