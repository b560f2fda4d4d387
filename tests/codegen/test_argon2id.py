"""The trees' Argon2id, on the host and in the emulator."""

import ctypes

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.hil.image import Image
from opaquegen.hil.toolchain import public_functions
from opaquegen.reference.argon2id import argon2id
from opaquegen.reference.known_answers import argon2id as rfc
from support.callers import EmulatorCaller, HostCaller
from support.stretching import native_argon2id, native_stretch

OK, ERR_ARGUMENT = 0, -1
DIRT = b"\xa5"
LEAST = {"memory_kib": 8, "passes": 1, "lanes": 1}


@pytest.fixture(scope="module")
def host(host_library):
    return HostCaller(host_library())


@pytest.fixture(scope="module", params=["host", "fast", "small"])
def c(request, host, machine):
    return host if request.param == "host" else EmulatorCaller(machine(profile=request.param))


def span(c, data):
    return c.alloc(data, misalign=1) if data else 0, len(data)


class Setup:
    """An og_argon2id_config, with a dirty work area that has a spare block behind it."""

    def __init__(self, c, memory_kib, passes, lanes, **changes):
        self.c, self.size = c, 1024 * (memory_kib % 2**22)
        self.work = c.alloc(DIRT * (self.size + 1024))
        fields = {"work": self.work, "work_size": self.size, "progress": 0, "user": 0}
        *pointers, secret, data = (fields | {"secret": b"", "data": b""} | changes).values()
        strings = *span(c, secret), *span(c, data)
        self.config = c.pack("III8P", memory_kib, passes, lanes, *pointers, *strings)

    def work_area(self):
        return self.c.read(self.work, self.size + 1024)

    def hash(self, password=b"password", salt=b"saltsalt", size=32):
        c = self.c
        out = c.alloc(DIRT * (size + 1), misalign=1)
        status = c.call("og_argon2id", out, size, *span(c, password), *span(c, salt), self.config)
        assert c.read(out + size, 1) == DIRT
        return status, c.read(out, size)

    def stretch(self, key):
        out = self.c.alloc(DIRT * 64, misalign=1)
        status = self.c.call("og_argon2id_stretch", self.config, out, self.c.alloc(key, 3))
        return status, self.c.read(out, 64)


def test_the_rfc_answer(c):
    costs = rfc.MEMORY_KIB, rfc.PASSES, rfc.LANES
    setup = Setup(c, *costs, secret=rfc.SECRET, data=rfc.ASSOCIATED_DATA)
    assert setup.hash(rfc.PASSWORD, rfc.SALT) == (OK, rfc.TAG)


@settings(max_examples=10)
@given(
    # With 48 other bytes, these lengths end the first hash's input around a BLAKE2b block's end.
    password=st.sampled_from([0, 79, 80, 81, 208]).flatmap(
        lambda size: st.binary(min_size=size, max_size=size)
    ),
    spare_kib=st.integers(0, 13),
    passes=st.integers(1, 3),
    lanes=st.integers(1, 3),
    size=st.sampled_from([4, 63, 64, 65, 96, 97, 128, 129, 1025]),
)
def test_it_matches_a_native_one(c, password, spare_kib, passes, lanes, size):
    c.free_all()
    costs = {"memory_kib": 8 * lanes + spare_kib, "passes": passes, "lanes": lanes}
    expected = native_argon2id(password, b"saltsalt", size=size, **costs)
    assert Setup(c, **costs).hash(password, size=size) == (OK, expected)


def test_segments_that_need_several_blocks_of_addresses(host):
    costs = {"memory_kib": 2100, "passes": 2, "lanes": 2}
    assert Setup(host, **costs).stretch(bytes(64)) == (OK, native_stretch(**costs)(bytes(64)))


def test_the_longest_and_shortest_strings(host):
    expected = argon2id(b"p" * 65535, b"", size=65535, **LEAST)
    assert Setup(host, **LEAST).hash(b"p" * 65535, b"", 65535) == (OK, expected)


def test_the_blocks_that_it_uses_are_wiped_and_no_others_touched(c):
    costs = {"memory_kib": 27, "passes": 1, "lanes": 2}  # rounded down to 24 blocks
    setup, key = Setup(c, **costs), bytes(range(64))
    assert setup.stretch(key) == (OK, native_stretch(**costs)(key))
    assert setup.work_area() == bytes(24 * 1024) + DIRT * 4 * 1024


@pytest.mark.parametrize(
    "fault",
    [
        {"memory_kib": 7},
        {"memory_kib": 15, "lanes": 2},
        {"memory_kib": 2**22 + 8},  # its size in bytes wraps to 8 KiB in 32 bits
        {"passes": 0},
        {"lanes": 0},
        {"lanes": 2**29},  # eight times this wraps to zero
        {"work": 0},
        {"work_size": 8191},
        {"secret": bytes(65536)},
        {"data": bytes(65536)},
    ],
    ids=lambda fault: "-".join(fault),
)
def test_a_bad_config_gives_zeros_and_leaves_the_work_area(c, fault):
    c.free_all()
    setup = Setup(c, **LEAST | fault)
    assert setup.hash() == (ERR_ARGUMENT, bytes(32))
    assert setup.stretch(bytes(64)) == (ERR_ARGUMENT, bytes(64))
    assert set(setup.work_area()) == set(DIRT)


@pytest.mark.parametrize(
    "fault", [{"size": 3}, {"size": 65536}, {"password": bytes(65536)}, {"salt": bytes(65536)}]
)
def test_a_bad_length_gives_zeros(c, fault):
    c.free_all()
    assert Setup(c, **LEAST).hash(**fault) == (ERR_ARGUMENT, bytes(fault.get("size", 32)))


def test_a_stretch_without_its_config_fails(c):
    assert c.call("og_argon2id_stretch", 0, c.alloc(64), c.alloc(64)) == ERR_ARGUMENT


def test_progress_is_reported_for_each_block_computed_or_wiped(host):
    users = []
    callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(users.append)
    address = ctypes.cast(callback, ctypes.c_void_p).value
    assert Setup(host, 16, 3, 2, progress=address, user=1234).hash()[0] == OK
    assert users == [1234] * (16 * 3 + 16)


@pytest.mark.parametrize("profile", ["fast", "small"])
def test_it_takes_at_most_2_kib_of_stack(machine, profile):
    emulator = machine(profile=profile)
    setup = Setup(EmulatorCaller(emulator), **LEAST)
    buffers = emulator.alloc(64), emulator.alloc(64)
    result = emulator.call("og_argon2id_stretch", setup.config, *buffers, timed=True)
    assert result.status == OK
    assert result.cost.stack <= 2048


def test_other_programs_link_none_of_it(arm_build, tmp_path):
    build = arm_build()

    def linked_parts(functions):
        build.toolchain.link(build.objects, tmp_path / "part.elf", keep=functions)
        symbols = Image(tmp_path / "part.elf").sizes
        return [name for name in symbols if name.startswith(("og_argon2id", "og_blake2b"))]

    public = public_functions(build.tree)
    assert linked_parts([name for name in public if "argon2id" not in name]) == []
    assert linked_parts(["og_argon2id_stretch"])
