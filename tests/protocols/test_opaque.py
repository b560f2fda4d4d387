"""What is particular to OPAQUE, in C and in the oracle."""

from functools import partial

import pytest

from opaquegen.hil.kit.inputs import le, overwrite
from opaquegen.hil.suites.opaque.script import exchange
from opaquegen.reference import scalar
from support.bad_points import assert_refuses_bad_elements
from support.exchanges import (
    ARGUMENT,
    AUTH,
    OK,
    RANDOM,
    STRETCH,
    call_of,
    flipped,
    honest,
    position,
    run,
)

CONFIG_STRINGS = ("context", "client_identity", "server_identity")


@pytest.mark.parametrize(
    ("operation", "argument", "offset"),
    [
        ("server_register_start", "request", 0),
        ("client_register_finish", "response", 0),
        ("client_register_finish", "response", 32),
        ("server_register_finish", "record", 0),
        ("server_login_start", "ke1", 0),
        ("server_login_start", "ke1", 64),
        ("server_login_start", "record", 0),
        ("client_login_finish", "ke2", 0),
        ("client_login_finish", "ke2", 224),
    ],
)
def test_a_bad_element_is_refused(either, operation, argument, offset):
    assert_refuses_bad_elements(call_of(exchange, operation, either), argument, offset, either)


@pytest.mark.parametrize("operation", ["client_register_start", "client_login_start"])
@pytest.mark.parametrize("multiple", [0, 1, 2**259], ids=["0", "1", "2^259"])
def test_a_blind_of_zero_is_refused(either, operation, multiple):
    call = call_of(exchange, operation, either)
    tape = overwrite(call.arguments["random"], 0, le(multiple * scalar.ORDER, 64))
    assert call.changed(random=tape).on(either).status == RANDOM


def test_the_client_s_two_finishes_stretch_and_no_other_step_does(either):
    calls = [step.call for step in honest(exchange, either) if step.call.description.callbacks]
    failed = [
        c.operation for c in calls if c.changed(stretch="failing").on(either).status == STRETCH
    ]
    assert failed == ["opaque_client_register_finish", "opaque_client_login_finish"]


@pytest.mark.parametrize(
    "operation", ["client_register_finish", "server_login_start", "login_finish"]
)
def test_a_config_string_of_65536_bytes_is_refused(host, operation):
    call = call_of(exchange, operation, host)
    for string in CONFIG_STRINGS:
        assert call.changed(**{string: bytes(65536)}).on(host).status == ARGUMENT


def test_registration_must_finish_with_the_password_that_it_started_with(either):
    call = call_of(exchange, "client_register_finish", either)
    for other in (b"", call.arguments["password"] + b"\0", flipped(call.arguments["password"], 0)):
        assert call.changed(password=other).on(either).status == ARGUMENT


@pytest.mark.parametrize("value", [0, scalar.ORDER, scalar.ORDER + 1, 2**256 - 1], ids=hex)
def test_an_unusable_private_key_is_refused(either, value):
    importing = call_of(exchange, "server_import", either)
    assert importing.changed(private_key=le(value)).on(either).status == ARGUMENT
    for operation in ("server_register_start", "server_login_start"):
        call = call_of(exchange, operation, either)
        keys = overwrite(call.arguments["keys"], 64, le(value))
        assert call.changed(keys=keys).on(either).status == ARGUMENT


def test_a_well_formed_ke1_is_answered_even_if_altered_or_replayed(host):
    steps = honest(exchange, host)
    call = steps[position(steps, "server_login_start")].call
    altered = call.changed(ke1=flipped(call.arguments["ke1"], 8 * 32)).on(host)
    replayed = call.changed(random=bytes(96)).on(host)
    for reply in (altered, replayed):
        assert reply.status == OK
        assert steps[-1].call.changed(state=reply["state"]).on(host).status == AUTH


def test_a_client_refuses_its_own_elements(either):
    ke1 = call_of(exchange, "server_login_start", either).arguments["ke1"]
    call = call_of(exchange, "client_login_finish", either)
    ke2 = call.arguments["ke2"]
    for reflected in (ke1[:32] + ke2[32:], ke2[:192] + ke1[32:] + ke2[256:]):
        assert call.changed(ke2=reflected).on(either).status == AUTH


@pytest.mark.parametrize("fault", [{"typed": b"wrong"}, {"typed": b""}, {"known": False}], ids=str)
def test_a_wrong_password_and_an_unknown_user_fail_alike(host, fault):
    last = run(partial(exchange, **fault), host)[-1]
    assert (last.call.operation, last.result.status) == ("opaque_client_login_finish", AUTH)
