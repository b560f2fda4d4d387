"""What is particular to CPace, in C and in the oracle."""

from functools import partial

import pytest

from opaquegen.hil.suites.cpace.script import ORDERED, SYMMETRIC, exchange
from opaquegen.reference.known_answers.cpace import X25519_NOT_LOW_ORDER
from support.bad_points import assert_refuses_bad_elements, assert_refuses_low_order
from support.exchanges import ARGUMENT, AUTH, MESSAGE, OK, RANDOM, call_of, flipped, honest, run

ON_X25519 = partial(exchange, suite="x25519", roles=SYMMETRIC)
ON_RISTRETTO255 = partial(exchange, suite="ristretto255")
both_suites = pytest.mark.parametrize(
    "script", [ON_X25519, ON_RISTRETTO255], ids=["x25519", "ristretto255"]
)

# Positions in the script. Each of B's steps comes just after A's.
START, FINISH, CONFIRM_START, CONFIRM_FINISH = 0, 2, 4, 6


@both_suites
@pytest.mark.parametrize("roles", [SYMMETRIC, ORDERED[::-1]], ids=["symmetric", "responder first"])
def test_the_other_settings(either, script, roles):
    honest(partial(script, roles=roles), either)


def test_a_bad_element_is_refused(either):
    finish = call_of(ON_RISTRETTO255, "finish", either)
    assert_refuses_bad_elements(finish, "peer_share", 0, either)


def test_a_point_of_low_order_is_refused(host):
    assert_refuses_low_order(call_of(ON_X25519, "finish", host), "peer_share", 0, host)


def test_the_points_that_only_look_weak_are_accepted(host):
    finish = call_of(ON_X25519, "finish", host)
    for point in X25519_NOT_LOW_ORDER:
        assert finish.changed(peer_share=point).on(host).status == OK


@pytest.mark.parametrize("tape", [bytes(32), bytes(31) + b"\xf0"], ids=["zero", "only top bits"])
def test_a_scalar_of_zero_is_refused(either, tape):
    start = call_of(ON_RISTRETTO255, "start", either)
    assert start.changed(random=tape).on(either).status == RANDOM


@both_suites
def test_the_role_has_no_default_and_no_other_values(either, script):
    for step in honest(script, either)[:CONFIRM_FINISH]:
        for role in (0, 4, 257, 2**32 - 1):
            assert step.call.changed(role=role).on(either).status == ARGUMENT


@both_suites
def test_a_config_string_of_65536_bytes_is_refused(host, script):
    for step in honest(script, host)[:CONFIRM_FINISH]:
        for string in ("channel_id", "session_id", "associated_data"):
            assert step.call.changed(**{string: bytes(65536)}).on(host).status == ARGUMENT


@both_suites
def test_a_string_that_differs_in_one_step_only_fails_confirmation(host, script):
    for index, strings in [
        (START, ("password", "channel_id", "session_id")),
        (FINISH, ("session_id", "associated_data")),
    ]:
        for string in strings:
            assert run(script, host, {index: {string: b"other"}})[-1].result.status == AUTH, string


def test_the_zeroed_result_of_a_failed_finish_cannot_be_confirmed(either):
    failed = call_of(ON_X25519, "finish", either).changed(peer_share=b"").on(either)
    confirm = call_of(ON_X25519, "confirm_start", either)
    assert confirm.changed(result=failed["result"]).on(either).status == ARGUMENT


@both_suites
@pytest.mark.parametrize("roles", [SYMMETRIC, ORDERED], ids=["symmetric", "ordered"])
def test_a_party_refuses_its_own_share_and_tag(host, script, roles):
    steps = honest(partial(script, roles=roles, associated_data=b"from A"), host)
    own_message = {"peer_share": steps[START].result["share"], "peer_data": b"from A"}
    assert steps[FINISH].call.changed(**own_message).on(host).status == MESSAGE
    own_tag = steps[CONFIRM_START].result["tag"]
    assert steps[CONFIRM_FINISH].call.changed(peer_tag=own_tag).on(host).status == AUTH


def test_a_reflected_share_with_bit_255_flipped_fails_confirmation(host):
    script = partial(ON_X25519, associated_data=b"from A")
    share = honest(script, host)[START].result["share"]
    changes = {FINISH: {"peer_share": flipped(share, 255), "peer_data": b"from A"}}
    changes[CONFIRM_START] = {"peer_data": b"from A"}
    changes[CONFIRM_FINISH] = {"peer_tag": run(script, host, changes)[CONFIRM_START].result["tag"]}
    steps = run(script, host, changes)
    assert (len(steps) - 1, steps[-1].result.status) == (CONFIRM_FINISH, AUTH)


@both_suites
def test_with_a_wrong_password_both_finish_and_only_confirmation_fails(either, script):
    steps = run(partial(script, typed=b"wrong"), either)
    assert steps[FINISH].result["result"][:64] != steps[FINISH + 1].result["result"][:64]
    assert (steps[-1].call.operation, steps[-1].result.status) == ("cpace_confirm_finish", AUTH)
