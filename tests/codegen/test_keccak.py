"""Keccak's definition and its Thumb-2 permutation. The suite compares the sponge with hashlib."""

import hashlib
import re
import struct

import pytest

from opaquegen.codegen.kernels import keccak

MASK = 2**32 - 1


def rotated(word, amount):
    return (word << amount % 32 | word >> -amount % 32) & MASK


def permuted(words):
    """The definition, run on numbers."""
    a = dict(zip(keccak.WORDS, words, strict=True))
    for constant in keccak.ROUND_CONSTANTS:
        c = dict.fromkeys(keccak.COLUMNS, 0)
        for word, value in a.items():
            c[word.column] ^= value
        d = {x: c[r.left] ^ rotated(c[r.right], r.rotation) for x, r in keccak.CORRECTIONS.items()}
        moves = keccak.MOVES.items()
        b = {w: rotated(a[m.source] ^ d[m.source.column], m.rotation) for w, m in moves}
        for row in keccak.ROWS:
            for x, word in enumerate(row):
                a[word] = b[word] ^ ~b[row[(x + 1) % 5]] & b[row[(x + 2) % 5]]
        for half, value in enumerate(constant):
            a[keccak.Word(0, 0, half)] ^= value
    return [a[word] for word in keccak.WORDS]


def interleaved(data):
    lanes = (f"{lane:064b}" for (lane,) in struct.iter_unpack("<Q", data))
    return [int(bits[first::2], 2) for bits in lanes for first in (1, 0)]


@pytest.mark.quick
def test_the_definition_gives_shake128():
    message = bytes(range(166))
    state = permuted(interleaved(message + b"\x1f\x80" + bytes(32)))
    assert state[:42] == interleaved(hashlib.shake_128(message).digest(168))


@pytest.mark.parametrize("reserve", [None, "r9"])
@pytest.mark.parametrize(("profile", "most_cycles"), [("fast", 9_800), ("small", 10_100)])
def test_the_permutation_writes_only_its_state_and_states_its_stack(
    machine, tree, profile, most_cycles, reserve
):
    choices = {"profile": profile, "reserve": reserve}
    emulator, guard = machine(**choices), b"\xa5" * 8
    source = (tree(**choices) / "src/og_keccak_permute.S").read_text()
    owed = [keccak.owed_rotations().of_word[word] for word in keccak.WORDS]

    def stored(words):
        kept = (rotated(word, -amount) for word, amount in zip(words, owed, strict=True))
        return guard + struct.pack("<50I", *kept) + guard

    state = interleaved(hashlib.shake_128(b"any state").digest(200))
    memory = emulator.alloc(stored(state))
    result = emulator.call("og_keccak_permute", memory + 8, timed=True)
    assert emulator.read(memory, 216) == stored(permuted(state))
    assert result.cost.stack == int(re.search(r"@ Stack: +(\d+)", source)[1])
    assert result.cost.cycles <= most_cycles
    assert not result.clobbered
