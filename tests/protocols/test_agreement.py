"""Honest runs of every scenario: C gives the oracle's bytes at each step, whatever the inputs."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.reference import scalar
from support.exchanges import (
    EXCHANGES,
    MESSAGE,
    OK,
    PUBLIC,
    RANDOM,
    SCENARIOS,
    Lockstep,
    every_exchange,
    every_scenario,
    honest,
    run,
    with_strings,
)

EDGES = [0, 1, 2, 8, scalar.ORDER - 1, scalar.ORDER, scalar.ORDER + 1, 2**252, 2**255, 2**256 - 1]
edge_fields = st.sampled_from([number.to_bytes(32, "little") for number in EDGES])
random_fields = edge_fields | st.binary(min_size=32, max_size=32)


def tapes(size):
    """Random bytes for one step, in which each 32 may be an edge value."""
    fields = st.tuples(*[random_fields] * -(-size // 32))
    return fields.map(lambda drawn: b"".join(drawn)[:size])


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def test_the_scenarios_reach_every_public_function(host):
    steps = [step for scenario in SCENARIOS.values() for step in honest(scenario.script, host)]
    assert PUBLIC.keys() - {step.call.operation for step in steps} == set()


@every_exchange
@pytest.mark.parametrize(
    ("target", "examples"), [("portable", 6), slow("cortex-m4", 3), slow("cortex-m0", 3)]
)
def test_any_strings_and_draws(device_for, host, name, target, examples):
    device, exchange = device_for(target, "fast"), EXCHANGES[name]
    draws_by_position = {
        index: tapes(len(step.call.arguments["random"]))
        for index, step in enumerate(honest(exchange.script, host))
        if "random" in step.call.arguments
    }

    @settings(max_examples=examples)
    @given(
        strings=st.fixed_dictionaries(dict.fromkeys(exchange.strings, st.binary(max_size=300))),
        draws=st.fixed_dictionaries(draws_by_position),
        misalign=st.integers(0, 3),
    )
    def agree(strings, draws, misalign):
        changes = {index: {"random": tape} for index, tape in draws.items()}
        last = run(partial(exchange.script, **strings), Lockstep(device, misalign), changes)[-1]
        # A zero scalar is refused. Two parties who make the same calls may also draw equivalent
        # scalars, and each then takes the other's message for its own, sent back.
        assert last.result.status in (OK, RANDOM, *[MESSAGE] * exchange.mirrored)

    agree()


@every_scenario
@pytest.mark.parametrize(
    ("target", "profile"),
    [
        ("portable", "fast"),
        ("cortex-m4", "fast"),
        slow("portable", "small"),
        slow("cortex-m4", "small"),
        slow("cortex-m4f", "fast"),
        slow("cortex-m0", "fast"),
    ],
)
def test_every_tree_takes_buffers_at_odd_addresses(device_for, name, target, profile):
    honest(with_strings(name, b"an odd string"), Lockstep(device_for(target, profile), misalign=3))


@every_exchange
@pytest.mark.parametrize("size", [0, 1, 65535])
def test_the_shortest_and_longest_strings(host, name, size):
    honest(with_strings(name, b"s" * size), host)


@pytest.mark.slow
@every_exchange
def test_lengths_around_block_boundaries(host, name, pytestconfig):
    """What is hashed before a string shifts its block boundaries, so try every length to 259.

    The oracle is slow, and is compared only at the lengths where a password is known to end a
    block: in the OPRF's two hashes (67), and in the first block of CPace (108, 117) and of AuCPace
    (116). At 128 and 16384, the encoding of a length gains a byte.
    """
    compared = {67, 68, 108, 109, 110, 116, 117, 118, 119, 127, 128, 16383, 16384}
    for size in {*range(260), *compared}:
        with_oracle = size in compared or pytestconfig.getoption("exhaustive")
        honest(with_strings(name, b"s" * size), host if with_oracle else host.device)
