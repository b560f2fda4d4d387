"""Malformed messages, misuse and failing callbacks, in C and in the oracle.

`Lockstep` checks for each call that the two agree, and that failure zeroes outputs and state.
"""

import pytest

from opaquegen.hil.cases.inputs import overwrite
from opaquegen.hil.operations import OPERATIONS
from opaquegen.reference import scalar
from opaquegen.reference.aucpace import SaltKind
from opaquegen.reference.field import P
from opaquegen.reference.known_answers.cpace import X25519_LOW_ORDER
from opaquegen.reference.known_answers.ristretto255 import BAD_ENCODINGS
from support.exchanges import (
    ARGUMENT,
    MESSAGE,
    OK,
    RANDOM,
    SCRIPTS,
    STATE,
    STRETCH,
    flipped,
    honest,
    position,
)

every_script = pytest.mark.parametrize("name", SCRIPTS)

# Where the elements are that a step must check: script, step, message, offset.
RISTRETTO255_FIELDS = [
    ("opaque", "server_register_start", "request", 0),
    ("opaque", "client_register_finish", "response", 0),
    ("opaque", "client_register_finish", "response", 32),
    ("opaque", "server_register_finish", "record", 0),
    ("opaque", "server_login_start", "ke1", 0),
    ("opaque", "server_login_start", "ke1", 64),
    ("opaque", "server_login_start", "record", 0),
    ("opaque", "client_login_finish", "ke2", 0),
    ("opaque", "client_login_finish", "ke2", 224),
    ("cpace-ristretto255", "ristretto255_finish", "peer_share", 0),
]
X25519_FIELDS = [
    ("cpace-x25519", "x25519_finish", "peer_share", 0),
    ("aucpace-plain-partial", "server_make_partial", "record", 50),
    ("aucpace-plain-partial", "server_check_record", "record", 50),
    ("aucpace-plain-partial", "server_check_record", "record", 82),
    ("aucpace-plain-partial", "server_login_start", "request", 0),
    ("aucpace-strong-full", "server_login_start", "request", 0),
    ("aucpace-strong-full", "server_login_start", "record", 50),
    ("aucpace-strong-full", "client_login_respond", "challenge", 17),
    ("aucpace-strong-full", "client_login_respond", "challenge", 49),
    ("aucpace-strong-full", "client_login_respond", "challenge", 81),
    ("aucpace-strong-full", "server_login_finish", "response", 0),
]


def calls_with(argument, name, device):
    calls = [step.call for step in honest(SCRIPTS[name], device) if argument in step.call.arguments]
    assert calls
    return calls


def call_of(name, operation, device):
    steps = honest(SCRIPTS[name], device)
    return steps[position(steps, operation)].call


def test_the_scripts_reach_every_step(host):
    steps = [step for script in SCRIPTS.values() for step in honest(script, host)]
    protocols = {name for name in OPERATIONS if name.startswith(("opaque", "cpace", "aucpace"))}
    assert protocols - {step.call.operation for step in steps} == {"aucpace_server_import"}


@every_script
def test_a_message_of_the_wrong_length_is_refused(either, name):
    for step in honest(SCRIPTS[name], either):
        for argument, good in step.call.messages.items():
            for bad in (b"", good[:1], good[:-1], good + b"\0", good * 2):
                assert step.call.changed(**{argument: bad}).on(either).status == MESSAGE, step.call


@every_script
def test_a_length_that_is_right_only_modulo_65536_is_refused(host, name):
    for step in honest(SCRIPTS[name], host):
        for argument, good in step.call.messages.items():
            assert step.call.changed(**{argument: good + bytes(65536)}).on(host).status == MESSAGE


@pytest.mark.parametrize(("name", "operation", "argument", "offset"), RISTRETTO255_FIELDS)
def test_a_bad_element_is_refused(either, name, operation, argument, offset):
    call = call_of(name, operation, either)
    message = call.arguments[argument]
    good = message[offset : offset + 32]
    negated = (P - int.from_bytes(good, "little")).to_bytes(32, "little")
    identities = bytes(32), P.to_bytes(32, "little"), flipped(bytes(32), 255)
    for bad in (*BAD_ENCODINGS, *identities, flipped(good, 255), negated):
        changed = call.changed(**{argument: overwrite(message, offset, bad)})
        assert changed.on(either).status == MESSAGE, bad.hex()


@pytest.mark.parametrize(("name", "operation", "argument", "offset"), X25519_FIELDS)
def test_a_point_of_low_order_is_refused(host, name, operation, argument, offset):
    call = call_of(name, operation, host)
    for point in X25519_LOW_ORDER:
        for bad in (point, flipped(point, 255)):
            changed = call.changed(**{argument: overwrite(call.arguments[argument], offset, bad)})
            assert changed.on(host).status == MESSAGE, bad.hex()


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
def test_aucpace_refuses_unknown_kinds_and_stray_bytes(either, operation, argument, offset):
    call = call_of("aucpace-strong-full", operation, either)
    for byte in (b"\x03", b"\x81", b"\xff"):
        changed = call.changed(**{argument: overwrite(call.arguments[argument], offset, byte)})
        assert changed.on(either).status == MESSAGE


def test_a_partial_record_is_not_made_partial_again(either):
    partial = call_of("aucpace-plain-partial", "server_check_record", either).arguments["record"]
    call = call_of("aucpace-plain-partial", "server_make_partial", either)
    assert call.changed(record=partial).on(either).status == MESSAGE


@every_script
def test_a_step_accepts_only_the_state_that_was_left_for_it(either, name):
    states = {
        (step.call.operation, step.call.arguments["state"])
        for script in SCRIPTS.values()
        for step in honest(script, either)
        if "state" in step.call.arguments
    }
    for call in calls_with("state", name, either):
        foreign = [state for operation, state in states if operation != call.operation]
        for state in (bytes(256), b"\xff" * 256, *foreign):
            assert call.changed(state=state).on(either).status == STATE, call


@every_script
def test_a_step_cannot_be_repeated_or_retried(either, name):
    for call in calls_with("state", name, either):
        failed = call.changed(**dict.fromkeys(call.messages, b""))
        for first in (call, failed):
            assert call.changed(state=first.on(either)["state"]).on(either).status == STATE


@every_script
def test_a_start_leaves_nothing_of_what_its_state_held(host, name):
    for step in honest(SCRIPTS[name], host):
        if "state" in step.result.outputs and "state" not in step.call.arguments:
            again = step.call.changed(state=b"\x5a" * 256).on(host.device)
            assert again.outputs == step.result.outputs


@every_script
def test_a_random_source_may_fail_at_any_draw(either, name):
    for call in calls_with("random", name, either):
        tape = call.arguments["random"]
        for size in (*range(0, len(tape), 32), len(tape) - 1):
            assert call.changed(random=tape[:size]).on(either).status == RANDOM, (call, size)
        assert call.changed(random=None).on(either).status == ARGUMENT


@every_script
def test_a_step_needs_no_callback_that_it_does_not_call(host, name):
    for step in honest(SCRIPTS[name], host):
        offered = OPERATIONS[step.call.operation].complete(step.call.arguments).keys()
        unused = {"random", "stretch", "password_hash"} & offered - step.call.arguments.keys()
        assert step.call.changed(**dict.fromkeys(unused)).on(host).status == OK


@pytest.mark.parametrize("operation", ["client_register_start", "client_login_start"])
@pytest.mark.parametrize("multiple", [0, 1, 2**259], ids=["0", "1", "2^259"])
def test_a_blind_of_zero_is_refused(either, operation, multiple):
    call = call_of("opaque", operation, either)
    tape = overwrite(call.arguments["random"], 0, (multiple * scalar.ORDER).to_bytes(64, "little"))
    assert call.changed(random=tape).on(either).status == RANDOM


@pytest.mark.parametrize("tape", [bytes(32), bytes(31) + b"\xf0"], ids=["zero", "once cut"])
def test_a_cpace_scalar_of_zero_is_refused(either, tape):
    call = call_of("cpace-ristretto255", "start", either)
    assert call.changed(random=tape).on(either).status == RANDOM


@pytest.mark.parametrize(
    ("name", "callback"), [("opaque", "stretch"), ("aucpace-strong-full", "password_hash")]
)
def test_stretching_may_fail_and_is_never_skipped(either, name, callback):
    for call in calls_with(callback, name, either):
        assert call.changed(**{callback: "failing"}).on(either).status == STRETCH
        assert call.changed(**{callback: None}).on(either).status == ARGUMENT


def test_registration_must_finish_with_the_password_that_it_started_with(either):
    call = call_of("opaque", "client_register_finish", either)
    for other in (b"", call.arguments["password"] + b"\0", flipped(call.arguments["password"], 0)):
        assert call.changed(password=other).on(either).status == ARGUMENT


@pytest.mark.parametrize("value", [0, scalar.ORDER, scalar.ORDER + 1, 2**256 - 1], ids=hex)
def test_an_unusable_private_key_is_refused(either, value):
    key = value.to_bytes(32, "little")
    assert (
        call_of("opaque", "import", either).changed(private_key=key).on(either).status == ARGUMENT
    )
    for call in calls_with("keys", "opaque", either):
        keys = overwrite(call.arguments["keys"], 64, key)
        assert call.changed(keys=keys).on(either).status == ARGUMENT


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("cpace-x25519", "role"),
        ("cpace-ristretto255", "role"),
        ("aucpace-strong-full", "salt_kind"),
        ("aucpace-strong-full", "augmentation"),
    ],
)
def test_a_setting_has_no_default_and_no_other_values(either, name, setting):
    for call in calls_with(setting, name, either):
        for value in (0, 4, 256 + SaltKind.PLAIN, 2**32 - 1):
            assert call.changed(**{setting: value}).on(either).status == ARGUMENT


def test_the_zeroed_result_of_a_failed_finish_cannot_be_confirmed(either):
    failed = call_of("cpace-x25519", "x25519_finish", either).changed(peer_share=b"").on(either)
    confirm = call_of("cpace-x25519", "confirm_start", either)
    assert confirm.changed(result=failed["result"]).on(either).status == ARGUMENT


@every_script
def test_of_several_faults_the_first_in_the_documented_order_is_reported(host, name):
    for step in honest(SCRIPTS[name], host):
        call = step.call
        faults = [
            (STRETCH, {"stretch": "failing", "password_hash": "failing"}),
            (RANDOM, {"random": b""}),
            (MESSAGE, {argument: bytes(len(good)) for argument, good in call.messages.items()}),
            (MESSAGE, dict.fromkeys(call.messages, b"")),
            (ARGUMENT, dict.fromkeys(["password", "username", "credential_id"], bytes(65536))),
            (STATE, {"state": bytes(256)}),
        ]
        if call.messages.keys() & {"ke3", "peer_tag", "confirmation"}:
            del faults[2]  # a tag of zeros is well formed
        for status, arguments in faults:
            if present := {key: arguments[key] for key in arguments.keys() & call.arguments}:
                call = call.changed(**present)
                assert call.on(host).status == status, (call, list(present))
