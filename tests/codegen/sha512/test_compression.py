"""The compression function in assembly, called directly so that tests can choose any state."""

import hashlib
import re
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen.kernels.sha512 import INITIAL_STATE, compress

FUNCTION = "og_sha512_compress"
CYCLE_LIMITS = {
    ("cortex-m4", "fast"): 7600,
    ("cortex-m4f", "fast"): 7400,
    ("cortex-m4", "small"): 11700,
    ("cortex-m0", "fast"): 14500,
    ("cortex-m0", "small"): 17700,
}
words = st.sampled_from([0, 1, 2**32 - 1, 2**32, 2**63, 2**64 - 1]) | st.integers(0, 2**64 - 1)


@pytest.fixture(scope="module", params=CYCLE_LIMITS, ids="-".join)
def variant(request):
    return request.param


@pytest.fixture(scope="module")
def emulator(machine, variant):
    return machine(*variant)


def in_memory(values):
    return b"".join(struct.pack("<II", *divmod(value, 2**32)) for value in values)


def cost(emulator):
    return emulator.call(FUNCTION, emulator.alloc(64), emulator.alloc(128), timed=True).cost


@pytest.mark.quick
def test_the_definition_is_sha512():
    padded = b"abc\x80".ljust(127, b"\0") + bytes([24])
    assert struct.pack(">8Q", *compress(INITIAL_STATE, padded)) == hashlib.sha512(b"abc").digest()


@settings(max_examples=40)
@given(state=st.tuples(*[words] * 8), block=st.tuples(*[words] * 16))
def test_it_matches_the_definition(emulator, state, block):
    address = emulator.alloc(in_memory(state))
    result = emulator.call(FUNCTION, address, emulator.alloc(in_memory(block)))
    assert emulator.read(address, 64) == in_memory(compress(state, struct.pack(">16Q", *block)))
    assert not result.clobbered


def test_it_meets_its_cycle_limit_and_states_its_stack(emulator, variant, tree):
    [source] = tree(*variant).glob("src/og_sha512*.S")
    measured = cost(emulator)
    assert measured.cycles <= CYCLE_LIMITS[variant]
    # On ARMv6-M the assembly is called from a C function, which saves two registers.
    caller = 0 if source.stem == FUNCTION else 8
    assert measured.stack == caller + int(re.search(r"@ Stack: +(\d+)", source.read_text())[1])
