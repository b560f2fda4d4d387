"""Argon2's compression function, called directly so that tests can choose any block."""

import re
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen.kernels.argon2 import BLOCK_SIZE, BLOCK_WORDS, REPEATS, SWEEPS
from opaquegen.reference.argon2id import _compress as compress
from support.callers import EmulatorCaller, HostCaller

FUNCTION = "og_argon2id_compress"
CYCLE_LIMITS = {"fast": 9_300, "small": 15_500}
# With these halves, sums and products carry as far as they can, or just fail to.
EDGE_HALVES = [0, 1, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1]

halves = st.sampled_from(EDGE_HALVES) | st.integers(0, 2**32 - 1)
# A block repeats a few halves, which is quick to draw and puts extremes into every quarter.
blocks = st.lists(halves, min_size=1, max_size=9).map(
    lambda few: struct.pack("<256I", *(few * 256)[:256])
)


@pytest.fixture(scope="module", params=["host", "fast", "small"])
def c(request, host_library, machine):
    if request.param == "host":
        return HostCaller(host_library())
    return EmulatorCaller(machine(profile=request.param))


def words(block):
    return list(struct.unpack("<128Q", block))


def expected(out, x, y):
    return [old ^ new for old, new in zip(words(out), compress(words(x), words(y)), strict=True)]


@pytest.mark.quick
@pytest.mark.parametrize("sweep", SWEEPS, ids=lambda sweep: sweep.title)
def test_a_sweep_mixes_every_word_once(sweep):
    first = [place for quarter in sweep.quarters for place in quarter]
    places = [place + repeat * sweep.stride for repeat in range(REPEATS) for place in first]
    assert sorted(places) == list(range(BLOCK_WORDS))


@settings(max_examples=25)
@given(out=blocks, x=blocks, y=st.just(bytes(BLOCK_SIZE)) | blocks)
def test_it_matches_the_oracle_and_writes_only_its_output(c, out, x, y):
    c.free_all()
    guard = b"\xa5" * 8
    memory = c.alloc(x + guard + out + guard + y)
    x_at, out_at, y_at = (memory + i * (BLOCK_SIZE + len(guard)) for i in range(3))
    c.call(FUNCTION, out_at, x_at, y_at)
    result = struct.pack("<128Q", *expected(out, x, y))
    assert c.read(memory, 3 * BLOCK_SIZE + 2 * len(guard)) == x + guard + result + guard + y


@pytest.mark.parametrize("half", EDGE_HALVES)
def test_x_may_be_the_output(c, half):
    x, y = struct.pack("<I", half) * 256, bytes(BLOCK_SIZE)
    address = c.alloc(x)
    c.call(FUNCTION, address, address, c.alloc(y))
    assert words(c.read(address, BLOCK_SIZE)) == expected(x, x, y)


@pytest.mark.parametrize("profile", CYCLE_LIMITS)
def test_it_meets_its_cycle_limit_and_states_its_stack(machine, tree, profile):
    emulator = machine(profile=profile)
    result = emulator.call(FUNCTION, *(emulator.alloc(BLOCK_SIZE) for _ in range(3)), timed=True)
    source = (tree(profile=profile) / "src/og_argon2id_compress.S").read_text()
    assert result.cost.cycles <= CYCLE_LIMITS[profile]
    assert result.cost.stack == int(re.search(r"@ Stack: +(\d+)", source)[1])
    assert not result.clobbered
