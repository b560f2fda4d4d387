"""What is particular to AuCPace, in C and in the oracle."""

from functools import partial

import pytest

from opaquegen.hil.suites.aucpace.script import exchange
from opaquegen.reference import scalar
from opaquegen.reference.aucpace import Augmentation, SaltKind
from opaquegen.reference.aucpace25519 import COFACTOR
from opaquegen.reference.hashing import sha512
from support.bad_points import assert_refuses, assert_refuses_low_order
from support.exchanges import (
    ARGUMENT,
    AUTH,
    MESSAGE,
    OK,
    STRETCH,
    Call,
    call_of,
    honest,
    position,
    run,
)

# The suite's scenarios have the other two combinations.
SCRIPTS = {
    "strong-full": partial(exchange, salt_kind=SaltKind.STRONG, augmentation=Augmentation.FULL),
    "plain-partial": partial(exchange, salt_kind=SaltKind.PLAIN, augmentation=Augmentation.PARTIAL),
}
STRONG_FULL, PLAIN_PARTIAL = SCRIPTS.values()
both_records = pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)


@both_records
def test_the_other_records_log_in(either, script):
    honest(script, either)


def test_an_imported_entry_equals_a_registered_one(either):
    registered = honest(PLAIN_PARTIAL, either)[0]
    user, salt = registered.call.arguments, registered.call.arguments["random"]
    stored = sha512(user["password"] + user["username"] + salt + user["parameters"])[:32]
    entry = Call("aucpace_server_import", salt=salt, hash=stored, parameters=user["parameters"])
    assert entry.on(either)["record"] == registered.result["record"]


@pytest.mark.parametrize("augmentation", Augmentation)
def test_what_a_fake_record_shows_depends_on_the_name_and_the_seed_only(host, augmentation):
    def shown(username, database_seed, random):
        record = host.call(
            "aucpace_server_fake_record",
            username=username,
            database_seed=database_seed * 32,
            augmentation=augmentation,
            salt_kind=SaltKind.PLAIN,
            random=random * 64,
        )["record"]
        assert host.call("aucpace_server_check_record", record=record).status == OK
        return record[:50] + record[82:]

    assert shown(b"eve", b"a", b"1") == shown(b"eve", b"a", b"2")
    assert shown(b"bob", b"a", b"1") != shown(b"eve", b"a", b"1") != shown(b"eve", b"b", b"1")


def test_the_salt_is_unblinded_when_the_inverse_needs_256_bits(either):
    def blind_for(inverse):
        clamped = COFACTOR * scalar.invert(COFACTOR**2 * inverse)
        return clamped.to_bytes(32, "little") if clamped >> 254 == 1 else None

    start = position(honest(STRONG_FULL, either), "client_login_start")
    blind = next(filter(None, map(blind_for, range(2**252, scalar.ORDER))))
    assert run(STRONG_FULL, either, {start: {"random": blind}})[-1].result.status == OK


@pytest.mark.parametrize(
    ("name", "operation", "argument", "offset"),
    [
        ("plain-partial", "server_make_partial", "record", 50),
        ("plain-partial", "server_check_record", "record", 50),
        ("plain-partial", "server_check_record", "record", 82),
        ("plain-partial", "server_login_start", "request", 0),
        ("strong-full", "server_login_start", "request", 0),
        ("strong-full", "server_login_start", "record", 50),
        ("strong-full", "client_login_respond", "challenge", 17),
        ("strong-full", "client_login_respond", "challenge", 49),
        ("strong-full", "client_login_respond", "challenge", 81),
        ("strong-full", "server_login_finish", "response", 0),
    ],
)
def test_a_point_of_low_order_is_refused(host, name, operation, argument, offset):
    assert_refuses_low_order(call_of(SCRIPTS[name], operation, host), argument, offset, host)


@pytest.mark.parametrize(
    ("operation", "argument", "offset"),
    [
        ("server_check_record", "record", 0),
        ("server_check_record", "record", 1),
        ("server_check_record", "record", 113),
        ("server_login_start", "record", 0),
        ("client_login_respond", "challenge", 0),
    ],
)
def test_unknown_kinds_and_stray_bytes_are_refused(either, operation, argument, offset):
    call = call_of(STRONG_FULL, operation, either)
    assert_refuses([b"\x03", b"\x81", b"\xff"], call, argument, offset, either)


def test_a_partial_record_is_not_made_partial_again(either):
    call = call_of(PLAIN_PARTIAL, "server_make_partial", either)
    assert call.changed(record=call.on(either)["partial"]).on(either).status == MESSAGE


@pytest.mark.parametrize(
    ("operation", "setting"),
    [
        ("client_register", "salt_kind"),
        ("server_fake_record", "salt_kind"),
        ("server_fake_record", "augmentation"),
    ],
)
def test_a_setting_has_no_default_and_no_other_values(either, operation, setting):
    call = call_of(STRONG_FULL, operation, either)
    for value in (0, 4, 257, 2**32 - 1):
        assert call.changed(**{setting: value}).on(either).status == ARGUMENT


def test_the_client_hashes_the_password_to_register_and_to_respond_only(either):
    calls = [step.call for step in honest(STRONG_FULL, either) if step.call.description.callbacks]
    statuses = {c.operation: c.changed(password_hash="failing").on(either).status for c in calls}
    failed = [operation for operation, status in statuses.items() if status == STRETCH]
    assert failed == ["aucpace_client_register", "aucpace_client_login_respond"]


@both_records
def test_a_config_string_of_65536_bytes_is_refused_during_a_login(host, script):
    steps = honest(script, host)
    for step in steps[position(steps, "client_login_start") : -1]:
        for string in ("session_id", "channel_id"):
            assert step.call.changed(**{string: bytes(65536)}).on(host).status == ARGUMENT


@both_records
def test_a_string_that_differs_in_the_server_s_start_only_fails_the_login(host, script):
    start = position(honest(script, host), "server_login_start")
    for string in ("username", "session_id", "channel_id"):
        assert run(script, host, {start: {string: b"other"}})[-1].result.status == AUTH, string


@both_records
@pytest.mark.parametrize("fault", [{"typed": b"wrong"}, {"typed": b""}, {"known": False}], ids=str)
def test_a_wrong_password_and_an_unknown_user_fail_alike(host, script, fault):
    last = run(partial(script, **fault), host)[-1]
    assert (last.call.operation, last.result.status) == ("aucpace_server_login_finish", AUTH)
