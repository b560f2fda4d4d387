"""False messages in every exchange: altered, replayed, or made with a wrong password."""

from functools import partial

import pytest

from opaquegen.hil.calls.parameters import Fixed
from opaquegen.hil.suites.ml_kem.functions import DECAPSULATE
from support.exchanges import (
    ARGUMENT,
    AUTH,
    EXCHANGES,
    MESSAGE,
    OK,
    SCENARIOS,
    SCRIPTS,
    every_exchange,
    flipped,
    honest,
    is_variant,
    run,
    with_strings,
)

# The oracle takes minutes over every bit of these, so that is left to --exhaustive.
SLOW_ORACLES = ("aucpace", "hybrid")
# The hybrid's messages end in over 1 kB of ML-KEM. A message longer than this is tried sparsely.
DENSE_BITS = 8 * 320


def login_messages(script, device, seed=0):
    """Each message of the login itself: the position of its receiver, its name and its bytes.

    These are the messages that change with the seed. Those of a registration do not.
    """
    runs = (honest(partial(script, seed=each), device) for each in (seed, seed + 1))
    messages = [
        (index, argument, message)
        for index, (step, other) in enumerate(zip(*runs, strict=True))
        for argument, message in step.call.messages.items()
        if message != other.call.arguments[argument]
    ]
    assert len(messages) >= 2
    return messages


def some_bits(message):
    """Every 37th bit, and both ends of each 32-byte field, counted from either end."""
    size = 8 * len(message)
    edges = {bit for start in range(0, size, 256) for bit in (start, start + 255) if bit < size}
    bits = sorted({*range(0, size, 37), *edges, *(size - 1 - bit for bit in edges)})
    return bits if size <= DENSE_BITS else [*bits[::13], size - 1]


def all_bits(message):
    size = 8 * len(message)
    return [*range(min(size, DENSE_BITS)), *range(DENSE_BITS, size, 17)]


sampled_then_whole = pytest.mark.parametrize(
    "bits_of", [some_bits, pytest.param(all_bits, marks=pytest.mark.slow)]
)


class WithoutOracle:
    """The C alone. It skips the calls that are the same as in `steps`, which saves most."""

    def __init__(self, device, steps):
        self._device, self._steps = device, steps

    def call(self, operation, /, **arguments):
        for step in self._steps:
            if (step.call.operation, step.call.arguments) == (operation, arguments):
                return step.result
        return self._device.call(operation, **arguments)


@every_exchange
@sampled_then_whole
def test_no_login_survives_a_flipped_bit(host, name, bits_of):
    device = WithoutOracle(host.device, honest(SCRIPTS[name], host))
    for index, argument, message in login_messages(SCRIPTS[name], host):
        for bit in bits_of(message):
            last = run(SCRIPTS[name], device, {index: {argument: flipped(message, bit)}})[-1]
            assert last.result.status in (MESSAGE, AUTH), (argument, bit)
            assert not any(b"".join(last.result.outputs.values()))


@every_exchange
@sampled_then_whole
def test_c_and_the_oracle_agree_on_a_flipped_bit_of_a_message(host, name, bits_of, pytestconfig):
    costly = name.startswith(SLOW_ORACLES) or is_variant(name)
    if costly and not pytestconfig.getoption("exhaustive"):
        bits_of = some_bits
    statuses = set()
    for step in honest(SCRIPTS[name], host):
        for argument, message in step.call.messages.items():
            for bit in bits_of(message):
                altered = step.call.changed(**{argument: flipped(message, bit)})
                statuses.add(altered.on(host).status)
    assert {OK, AUTH} <= statuses <= {OK, MESSAGE, AUTH}


@pytest.mark.parametrize("name", sorted(SCENARIOS.keys() - EXCHANGES.keys()))
def test_c_and_the_oracle_agree_on_a_flipped_bit_of_any_other_input(host, name):
    """`host` makes the comparison."""
    for step in honest(SCENARIOS[name].script, host):
        for argument, data in (step.call.given(Fixed) | step.call.strings).items():
            for bit in {0, 4 * len(data), 8 * len(data) - 1} if data else ():
                altered = step.call.changed(**{argument: flipped(data, bit)})
                checks_its_key = altered.operation == DECAPSULATE  # FIPS 203's hash check
                assert altered.on(host).status in (OK, MESSAGE, AUTH, *[ARGUMENT] * checks_its_key)


@every_exchange
def test_no_login_survives_a_message_from_an_earlier_one(either, name):
    earlier = login_messages(SCRIPTS[name], either, seed=1)
    for index, argument, message in earlier:
        assert run(SCRIPTS[name], either, {index: {argument: message}})[-1].result.status == AUTH
    everything = {index: {argument: message} for index, argument, message in earlier}
    assert run(SCRIPTS[name], either, everything)[-1].result.status == AUTH


@every_exchange
def test_no_login_survives_a_field_from_another_of_its_messages(host, name):
    """Each message is overwritten in turn by the head and by the tail of every other."""
    messages = login_messages(SCRIPTS[name], host)
    for index, argument, message in messages:
        for _, _, other in messages:
            size = min(len(message), len(other))
            for forged in {other[:size] + message[size:], message[:-size] + other[-size:]}:
                if forged != message:
                    last = run(SCRIPTS[name], host, {index: {argument: forged}})[-1]
                    assert last.result.status in (MESSAGE, AUTH), argument


@every_exchange
@pytest.mark.parametrize("typed", [b"wrong", b""])
def test_no_login_survives_a_wrong_password(host, name, typed):
    assert run(partial(SCRIPTS[name], typed=typed), host)[-1].result.status == AUTH


@every_exchange
def test_the_two_sides_must_agree_on_every_string(host, name):
    """Each party in turn uses another value in all of its steps of the login."""
    script = with_strings(name, b"agreed")
    steps, reseeded = (honest(partial(script, seed=seed), host) for seed in (0, 1))
    login = [i for i, step in enumerate(steps) if step.call.arguments != reseeded[i].call.arguments]
    tried = set()
    for party in (0, 1):
        for string in EXCHANGES[name].strings:
            users = [
                i for i in login if steps[i].party == party and string in steps[i].call.strings
            ]
            if users:
                last = run(script, host, {index: {string: b"other"} for index in users})[-1]
                assert last.result.status == AUTH, (party, string)
                tried.add(string)
    assert tried == set(EXCHANGES[name].strings)
