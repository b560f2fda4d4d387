"""Malformed messages, misuse and failing callbacks in every scenario, in C and in the oracle.

`Lockstep` checks for each call that the two agree, and that a failure zeroes outputs and state.
"""

from opaquegen.hil.calls.structs import CallbackChoice
from support.exchanges import (
    ARGUMENT,
    AUTH,
    EXCHANGES,
    MESSAGE,
    OK,
    RANDOM,
    SCENARIOS,
    STATE,
    STRETCH,
    every_exchange,
    honest,
    with_strings,
)

TOO_LONG = bytes(65536)


def calls_of(name, device):
    return [step.call for step in honest(SCENARIOS[name].script, device)]


def calls_with(argument, name, device):
    calls = [call for call in calls_of(name, device) if argument in call.arguments]
    assert calls
    return calls


def chosen_callbacks(call):
    """The names of its callbacks other than the random source, such as "stretch"."""
    return [c.name for c in call.description.callbacks if isinstance(c, CallbackChoice)]


def strings_outside_the_config(call):
    return call.strings.keys() & {parameter.name for parameter in call.description.parameters}


@every_exchange
def test_a_message_of_the_wrong_length_is_refused(either, name):
    for call in calls_of(name, either):
        for argument, good in call.messages.items():
            for bad in (b"", good[:1], good[:-1], good + b"\0", good * 2):
                assert call.changed(**{argument: bad}).on(either).status == MESSAGE, call


@every_exchange
def test_a_length_that_is_right_only_modulo_65536_is_refused(host, name):
    for call in calls_of(name, host):
        for argument, good in call.messages.items():
            assert call.changed(**{argument: good + bytes(65536)}).on(host).status == MESSAGE


@every_exchange
def test_a_string_of_65536_bytes_is_refused_by_every_step_that_uses_it(host, name):
    """A step may ignore a member of its config. Each protocol's tests say which steps do not."""
    for step in honest(with_strings(name, b"s"), host):
        for string in step.call.strings:
            result = step.call.changed(**{string: TOO_LONG}).on(host)
            if result.status != ARGUMENT:
                assert string not in strings_outside_the_config(step.call), step.call
                assert (result.status, result.outputs) == (OK, step.result.outputs), step.call


def test_functions_outside_an_exchange_check_their_lengths(host):
    """`host` compares each result with the oracle's, which knows the limits of each string."""
    calls = [call for name in SCENARIOS if name not in EXCHANGES for call in calls_of(name, host)]
    statuses = set()
    # Seal and open take messages of any length, and the channel's own cases try their limits.
    for call in (call for call in calls if not call.description.state):
        for string in call.strings:
            for text in (b"", b"s", TOO_LONG[1:], TOO_LONG):
                status = call.changed(**{string: text}).on(host).status
                # A signature is not valid for another message or context.
                statuses |= set() if status == AUTH and "signature" in call.arguments else {status}
        for argument, good in call.messages.items():
            for bad in (b"", good[:-1], good + b"\0", good + bytes(65536)):
                assert call.changed(**{argument: bad}).on(host).status == MESSAGE, call
    assert statuses == {OK, ARGUMENT}


@every_exchange
def test_a_step_accepts_only_the_state_that_was_left_for_it(either, name):
    calls = (call for other in SCENARIOS for call in calls_of(other, either))
    states = {(c.operation, c.arguments["state"]) for c in calls if "state" in c.arguments}
    for call in calls_with("state", name, either):
        size = call.description.state.size
        foreign = [s for operation, s in states if operation != call.operation and len(s) == size]
        for state in (bytes(size), b"\xff" * size, *foreign):
            assert call.changed(state=state).on(either).status == STATE, call


@every_exchange
def test_a_step_cannot_be_repeated_or_retried(either, name):
    for call in calls_with("state", name, either):
        failed = call.changed(**dict.fromkeys(call.messages, b""))
        for first in (call, failed):
            assert call.changed(state=first.on(either)["state"]).on(either).status == STATE


@every_exchange
def test_a_start_leaves_nothing_of_what_its_state_held(host, name):
    for step in honest(SCENARIOS[name].script, host):
        slot = step.call.description.state
        if slot and not slot.started:
            again = step.call.changed(state=b"\x5a" * slot.size).on(host.device)
            assert again.outputs == step.result.outputs


@every_exchange
def test_a_random_source_may_fail_at_any_draw(either, name):
    for call in calls_with("random", name, either):
        tape = call.arguments["random"]
        for size in (*range(0, len(tape), 32), len(tape) - 1):
            assert call.changed(random=tape[:size]).on(either).status == RANDOM, (call, size)
        assert call.changed(random=None).on(either).status == ARGUMENT


@every_exchange
def test_a_step_needs_exactly_the_callbacks_that_it_calls(either, name):
    for call in calls_of(name, either):
        offered = call.description.complete(call.arguments).keys()
        unused = ["random"] if "random" in offered - call.arguments.keys() else []
        for callback in chosen_callbacks(call):
            failing, missing = (call.changed(**{callback: c}).on(either) for c in ("failing", None))
            assert (failing.status, missing.status) in [(STRETCH, ARGUMENT), (OK, OK)], call
            unused += [callback] * (failing.status == OK)
        assert call.changed(**dict.fromkeys(unused)).on(either).status == OK, call


@every_exchange
def test_of_several_faults_the_first_in_the_documented_order_is_reported(host, name):
    """Faults are added from the last that a step checks to the first."""
    for call in calls_of(name, host):
        failing = dict.fromkeys(chosen_callbacks(call), "failing")
        zeros = {argument: bytes(len(good)) for argument, good in call.messages.items()}
        faults = [
            (STRETCH, {} if call.changed(**failing).on(host).status == OK else failing),
            (RANDOM, {"random": b""} if "random" in call.arguments else {}),
            # A tag of zeros is well formed, and merely wrong.
            (MESSAGE, {} if call.changed(**zeros).on(host).status == AUTH else zeros),
            (MESSAGE, dict.fromkeys(call.messages, b"")),
            (ARGUMENT, dict.fromkeys(strings_outside_the_config(call), TOO_LONG)),
            (STATE, {"state": b"\0"} if "state" in call.arguments else {}),
        ]
        for status, arguments in faults:
            if arguments:
                call = call.changed(**arguments)
                assert call.on(host).status == status, (call, list(arguments))
