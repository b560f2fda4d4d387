"""Benchmarks of whole exchanges, without key stretching. Both sides must end with the same key.

Strings are as long as those of RFC 9807's first test vector.
"""

from collections.abc import Callable
from functools import partial

from opaquegen.hil.bench.arguments import Argument, Buffer, Callback, Span, Struct
from opaquegen.hil.bench.recorder import Recorder, Row, require_equal_keys
from opaquegen.hil.bench.routines import arbitrary
from opaquegen.reference import aucpace as aucpace_oracle
from opaquegen.reference.aucpace import SaltKind
from opaquegen.reference.cpace import Role

_PASSWORD = Span(arbitrary("password", 25))
_USER = Span(arbitrary("user", 4))
_CONTEXT = Span(arbitrary("context", 10))
_SESSION_ID = Span(arbitrary("session", 16))
_NO_STRETCH = "og_stretch_identity"


def _random(label: str) -> tuple[Argument, ...]:
    """The members of an `og_random` with enough bytes for any one step."""
    return Callback("bench_random"), Struct(Span(arbitrary(label, 128)))


def _state() -> Buffer:
    return Buffer(256, aligned=True)


def opaque(bench: Recorder) -> None:
    def step(name: str, *arguments: Argument) -> Row:
        return bench.measure(f"og_opaque_{name}", *arguments)

    def config(label: str) -> Struct:
        return Struct(*_random(label), Callback(_NO_STRETCH), 0, _CONTEXT, Span(), Span())

    keys, client, server = Buffer(128), _state(), _state()
    step("server_keygen", keys, config("keys"))

    request, response, record = Buffer(32), Buffer(64), Buffer(192)
    asks = step("client_register_start", client, request, _PASSWORD, config("blind"))
    answers = step("server_register_start", response, Span(request.data), _USER, keys)
    inputs = Span(response.data), _PASSWORD, config("envelope")
    uploads = step("client_register_finish", client, record, Buffer(96), *inputs)
    stores = step("server_register_finish", Span(record.data))

    ke1, ke2, ke3, result, key = Buffer(96), Buffer(320), Buffer(64), Buffer(160), Buffer(64)
    starts = step("client_login_start", client, ke1, _PASSWORD, config("client"))
    account = Span(record.data), _USER, keys
    responds = step("server_login_start", server, ke2, Span(ke1.data), *account, config("server"))
    inputs = Span(ke2.data), _PASSWORD, config("unused")
    finishes = step("client_login_finish", client, ke3, result, *inputs)
    accepts = step("server_login_finish", server, key, Span(ke3.data))
    require_equal_keys("OPAQUE", key, result)

    bench.total("OPAQUE client registration", asks, uploads, also_links=(_NO_STRETCH,))
    bench.total("OPAQUE client login", starts, finishes, also_links=(_NO_STRETCH,))
    bench.total("OPAQUE client, both", asks, uploads, starts, finishes, also_links=(_NO_STRETCH,))
    bench.total("OPAQUE server registration", answers, stores)
    bench.total("OPAQUE server login", responds, accepts)
    bench.total("OPAQUE server, both", answers, stores, responds, accepts)


def cpace(bench: Recorder) -> None:
    for suite in ("x25519", "ristretto255"):
        _cpace_exchange(bench, suite)


def _cpace_exchange(bench: Recorder, suite: str) -> None:
    """The initiator is measured. The responder does the same work."""
    start, finish = f"og_cpace_{suite}_start", f"og_cpace_{suite}_finish"
    config, peer_config = (
        Struct(*_random(role.name), role.value, _CONTEXT, _SESSION_ID, _USER)
        for role in (Role.INITIATOR, Role.RESPONDER)
    )
    state, share, result = _state(), Buffer(32), Buffer(192)
    peer_state, peer_share, peer_result, peer_tag = _state(), Buffer(32), Buffer(192), Buffer(64)

    starts = bench.measure(start, state, share, _PASSWORD, config)
    bench.call(start, peer_state, peer_share, _PASSWORD, peer_config)
    finishes = bench.measure(finish, state, result, Span(peer_share.data), _USER, config)
    bench.call(finish, peer_state, peer_result, Span(share.data), _USER, peer_config)

    key = Buffer(64)
    measure = partial(bench.measure, variant=suite)
    tags = measure("og_cpace_confirm_start", state, Buffer(64), result, _USER, config)
    bench.call("og_cpace_confirm_start", peer_state, peer_tag, peer_result, _USER, peer_config)
    confirms = measure("og_cpace_confirm_finish", state, key, Span(peer_tag.data))
    require_equal_keys("CPace", key, peer_result)

    bench.total(f"CPace on {suite}, one party", starts, finishes)
    bench.total(f"CPace on {suite}, confirmed", starts, finishes, tags, confirms)


def aucpace(bench: Recorder) -> None:
    for salt in SaltKind:
        record, reduced = Buffer(aucpace_oracle.RECORD_SIZE), Buffer(aucpace_oracle.RECORD_SIZE)
        name, config = f"{salt.name.lower()} salt", _aucpace_config("register", salt)
        bench.measure("og_aucpace_client_register", record, _USER, _PASSWORD, config, variant=name)
        config = _aucpace_config("partial", salt)
        bench.call("og_aucpace_server_make_partial", reduced, Span(record.data), config)

        client, full_server = _aucpace_login(partial(bench.measure, variant=name), record, salt)
        _, partial_server = _aucpace_login(bench.call, reduced, salt)
        bench.total(f"AuCPace client login, {name}", *client)
        bench.total(f"AuCPace server login, full, {name}", *full_server)
        bench.total(f"AuCPace server login, partial, {name}", *partial_server)


def _aucpace_config(label: str, salt: SaltKind) -> Struct:
    parameters = [0] * (aucpace_oracle.PARAMETERS_SIZE // 4)
    password_hash = Callback("bench_password_hash"), 0
    return Struct(*_random(label), *password_hash, _SESSION_ID, _CONTEXT, salt.value, *parameters)


def _aucpace_login(
    call: Callable[..., Row], record: Buffer, salt: SaltKind
) -> tuple[list[Row], list[Row]]:
    """The client's steps and the server's."""

    def step(name: str, *arguments: Argument) -> Row:
        return call(f"og_aucpace_{name}", *arguments, _aucpace_config(name, salt))

    request = Buffer(aucpace_oracle.REQUEST_SIZE)
    challenge = Buffer(aucpace_oracle.CHALLENGE_SIZE)
    response = Buffer(aucpace_oracle.RESPONSE_SIZE)
    confirmation = Buffer(aucpace_oracle.CONFIRMATION_SIZE)
    client, client_key = _state(), Buffer(aucpace_oracle.KEY_SIZE)
    server, server_key = _state(), Buffer(aucpace_oracle.KEY_SIZE)

    starts = step("client_login_start", client, request, _USER, _PASSWORD)
    account = Span(record.data), _USER
    challenges = step("server_login_start", server, challenge, Span(request.data), *account)
    responds = step(
        "client_login_respond", client, response, Span(challenge.data), _USER, _PASSWORD
    )
    confirms = step("server_login_finish", server, confirmation, server_key, Span(response.data))
    finishes = call("og_aucpace_client_login_finish", client, client_key, Span(confirmation.data))
    require_equal_keys("AuCPace", client_key, server_key)
    return [starts, responds, finishes], [challenges, confirms]
