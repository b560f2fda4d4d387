"""BLAKE2b, Lyra and Cymric, built for this machine. They need no emitted code."""

import ctypes
import hashlib
import subprocess
from ctypes import c_size_t, create_string_buffer

import pytest

from support.tabby import EXAMPLE, parties
from support.tools import needs

Source = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p)
ENTROPY = bytes(range(64))


@pytest.fixture(scope="module")
def library(built_once):
    needs("cc")

    def build(folder):
        sources = [EXAMPLE / f"protocol/{name}.c" for name in ("blake2b", "lyra", "cymric")]
        flags = ["-std=c99", "-O2", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
        subprocess.run(
            ["cc", *flags, "-shared", "-fPIC", *sources, "-o", "c.so"], cwd=folder, check=True
        )

    return built_once("tabby-primitives", build) / "c.so"


@pytest.fixture
def c(library):
    c = ctypes.CDLL(str(library))
    for function in (c.lyra, c.cymric_seed, c.cymric_derive, c.cymric_draw):
        function.restype = ctypes.c_bool
    return c


def generator(state=bytes(64), is_seeded=False):
    return create_string_buffer(state + bytes(ctypes.c_uint32(is_seeded)), 68)


def draw(c, cymric, size):
    out = create_string_buffer(b"\xaa" * size, size)
    return c.cymric_draw(cymric, out, c_size_t(size)), out.raw


def source(data, succeeds):
    def fill(entropy):
        ctypes.memmove(entropy, data, len(data))
        return succeeds

    return Source(fill)


@pytest.mark.parametrize("key", [b"", ENTROPY[:5], ENTROPY])
@pytest.mark.parametrize("digest_size", [32, 64])
def test_blake2b(c, key, digest_size):
    for size in (0, 1, 127, 128, 129, 256, 384):
        data = hashlib.shake_128().digest(size)
        state, digest = (ctypes.c_uint64 * 32)(), create_string_buffer(digest_size)
        c.blake2b_start(state, c_size_t(digest_size), key, c_size_t(len(key)))
        for piece in (data[:50], data[50:]):
            c.blake2b_add(state, piece, c_size_t(len(piece)))
        c.blake2b_finish(state, digest)
        assert digest.raw == hashlib.blake2b(data, digest_size=digest_size, key=key).digest()


def test_lyra(c, answers):
    for answer in answers("lyra"):
        out = create_string_buffer(64)
        assert c.lyra(out, *(answer[name] for name in ("pw", "salt", "t", "cols", "rows")))
        assert out.raw == answer["out"]


@pytest.mark.parametrize(
    "costs", [(0, 1, 1), (1, 0, 1), (1, 1, 0), (1, 2**31 - 1, 2**31 - 1), (1, 2**28, 2**28)]
)
def test_lyra_refuses_a_cost_that_it_cannot_meet(c, costs):
    out = create_string_buffer(b"\xaa" * 64, 64)
    assert (c.lyra(out, bytes(64), bytes(16), *costs), out.raw) == (False, bytes(64))


def test_cymric(c, answers):
    for answer in answers("cymric"):
        cymric = generator(answer["state"], is_seeded=True)
        for call in answer["calls"]:
            assert draw(c, cymric, len(call["out"])) == (True, call["out"])
            assert cymric.raw[:64] == call["state_after"]


def test_seeding_hashes_the_source_under_the_old_state(c):
    cymric = generator(b"old state".ljust(64))
    assert c.cymric_seed(cymric, source(ENTROPY, True), b"extra", c_size_t(5))
    state = hashlib.blake2b(b"extra" + ENTROPY, key=b"old state".ljust(64)).digest()
    assert cymric.raw == generator(state, is_seeded=True).raw


def test_a_child_is_seeded_by_a_draw_from_its_parent(c):
    parent, twin, child = generator(ENTROPY, True), generator(ENTROPY, True), generator()
    assert c.cymric_derive(child, parent, b"extra", c_size_t(5))
    state = hashlib.blake2b(b"extra" + draw(c, twin, 64)[1], key=bytes(64)).digest()
    assert (child.raw, parent.raw) == (generator(state, is_seeded=True).raw, twin.raw)


def test_an_unseeded_generator_gives_nothing(c):
    child = generator()
    assert draw(c, generator(), 70) == (False, bytes(70))
    assert not c.cymric_derive(child, generator(), None, c_size_t(0))
    assert draw(c, child, 16) == (False, bytes(16))


@pytest.mark.parametrize("was_seeded", [False, True])
@pytest.mark.parametrize(
    "bad", [None, source(ENTROPY, False), source(b"", True)], ids=["missing", "failing", "idle"]
)
def test_seeding_fails_without_entropy(c, bad, was_seeded):
    cymric = generator(ENTROPY, was_seeded)
    assert not c.cymric_seed(cymric, bad, b"a clock", c_size_t(7))
    assert draw(c, cymric, 16) == (False, bytes(16))
    assert c.cymric_seed(cymric, source(ENTROPY, True), None, c_size_t(0))
    assert draw(c, cymric, 16)[0]


def test_the_client_fails_when_the_system_has_no_entropy(library):
    def absent(size):
        raise OSError

    for bad in (absent, lambda size: b"short"):
        with pytest.raises(parties.Aborted, match="no entropy"):
            parties.Cymric(library, bad)
    assert parties.Cymric(library).draw(16) != parties.Cymric(library).draw(16)
