"""Both sides of each protocol, called in random orders and with damaged or misdirected messages.

Two sessions run side by side, with the same account. `Lockstep` holds every call to the oracle's
status and outputs, and to wiping. On top of that, no step that authenticates its peer may accept a
message that nobody sent.
"""

from dataclasses import replace

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from support.exchanges import (
    AUTH,
    EXCHANGES,
    MESSAGE,
    OK,
    SCENARIOS,
    STATE,
    flipped,
    for_each,
    honest,
)

EXAMPLES, RULES_IN_AN_EXAMPLE = 200, 8

sessions = st.sampled_from([0, 1])
positions = st.integers(0, 2**14)  # taken modulo what there is to choose from
DAMAGES = {
    "flip a bit": lambda message, at: flipped(message, at % (8 * len(message))),
    "cut": lambda message, at: message[: at % len(message)],
    "extend": lambda message, at: message + bytes(1 + at % 3),
    "zero the end": lambda message, at: message[: at % len(message)].ljust(len(message), b"\0"),
}


class Plan:
    """The steps of an honest exchange that keep a state, and where their messages come from."""

    def __init__(self, script, host):
        self.steps = [step for step in honest(script, host) if step.call.description.state]
        self.authenticates = [self._checks_a_tag(step.call, host) for step in self.steps]

    def sources(self, index):
        """For each argument that an earlier step made: that step's index, and its output's name."""
        return {
            argument: (earlier, output)
            for argument, value in self.steps[index].call.arguments.items()
            for earlier, step in enumerate(self.steps[:index])
            for output, made in step.result.outputs.items()
            if argument != "state" and value == made
        }

    @staticmethod
    def _checks_a_tag(call, host):
        spoiled = {name: flipped(data, 8 * len(data) - 2) for name, data in call.messages.items()}
        return call.changed(**spoiled).on(host).status == AUTH


class Session:
    """One state for each party, as in a real program, and what each step last gave."""

    def __init__(self, plan):
        self.next_step, self.states = 0, {}
        # Until a step has run, its peer is given the message of an earlier exchange.
        self.outputs = [step.result.outputs for step in plan.steps]


class TwoSessions(RuleBasedStateMachine):
    def __init__(self, plan, device, seen):
        super().__init__()
        self.plan, self.device, self.seen = plan, device, seen
        self.sessions = [Session(plan), Session(plan)]
        self.sent = {data for step in plan.steps for data in step.call.messages.values()}

    @rule(session=sessions, count=st.integers(1, 8))
    def go_on(self, session, count):
        for _ in range(count):
            self.call(session, self.sessions[session].next_step, session)

    @rule(session=sessions, step=positions)
    def call_any_step(self, session, step):
        self.call(session, step % len(self.plan.steps), session)

    @rule(session=sessions)
    def take_the_other_sessions_message(self, session):
        self.call(session, self.sessions[session].next_step, 1 - session)

    @rule(session=sessions, damage=st.sampled_from(sorted(DAMAGES)), at=positions)
    def take_a_damaged_message(self, session, damage, at):
        def damaged(message):
            return DAMAGES[damage](message, at)

        self.call(session, self.sessions[session].next_step, session, damaged)

    def call(self, number, index, sender, damaged=lambda message: message):
        session, step = self.sessions[number], self.plan.steps[index]
        slot = step.call.description.state
        made = self.sessions[sender].outputs
        call = step.call.changed(
            state=session.states.get((step.party, slot.type), bytes(slot.size)),
            **{name: made[at][output] for name, (at, output) in self.plan.sources(index).items()},
        )
        if "random" in call.arguments:
            call = call.changed(random=bytes(x ^ 1 + number for x in call.arguments["random"]))
        for name in list(call.messages)[:1]:  # the peer's message, which comes before a record
            call = call.changed(**{name: damaged(call.arguments[name])})

        result = call.on(self.device)
        self.seen.add((index, result.status))
        session.states[step.party, slot.type] = result["state"]
        session.next_step = (index + 1) % len(self.plan.steps)
        if result.status == OK:
            if self.plan.authenticates[index]:
                assert self.sent >= {*call.messages.values()}, "a forgery was accepted"
            session.outputs[index] = result.outputs
            self.sent.update(result.outputs.values())


def explore(name, host, device, **changes):
    """Returns the plan, and each pair of a step's index and a status that occurred."""
    plan, seen = Plan(SCENARIOS[name].script, host), set()
    chosen = settings(max_examples=EXAMPLES, stateful_step_count=RULES_IN_AN_EXAMPLE, **changes)
    run_state_machine_as_test(lambda: TwoSessions(plan, device, seen), settings=chosen)
    return plan, seen


@for_each([*EXCHANGES, "channel"])
def test_any_order_of_calls_and_any_damage(host, name):
    plan, seen = explore(name, host, host)
    # The search must go deep enough for the last step to succeed, and for every kind of refusal.
    assert (len(plan.steps) - 1, OK) in seen
    assert {status for _, status in seen} >= {STATE, MESSAGE, AUTH}


def test_a_step_that_accepts_a_forgery_is_found(host):
    class Gullible:
        def call(self, operation, /, **arguments):
            result = host.call(operation, **arguments)
            return replace(result, status=OK) if result.status == AUTH else result

    with pytest.raises(AssertionError, match="a forgery was accepted"):
        explore("opaque", host, Gullible(), phases=[Phase.generate], derandomize=True)
