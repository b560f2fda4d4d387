"""Each self-test passes on each target and fails on a damaged image."""

import ctypes
import re

import pytest

from opaquegen.codegen.parts import CHOOSABLE, PARTS
from opaquegen.hil.suites import SUITES
from opaquegen.hil.suites.signature.functions import PARAMETER_SETS

FAILED = -8
TESTED = {
    name: part
    for part in PARTS.values()
    if part.self_test
    for name in part.self_test.names or [part.name]
}
RETURN_ZERO = bytes.fromhex("0020 7047")  # movs r0, #0; bx lr
RETURN_MINUS_ONE = bytes.fromhex("0020 0138 7047")  # movs r0, #0; subs r0, #1; bx lr
SLOW = pytest.mark.slow


def run(machine, name):
    """Argon2id's takes a work area. The others ignore the argument."""
    return machine.call(f"og_self_test_{name}", machine.alloc(8 * 1024)).status


def known_answers(name):
    """Where a part has several functions, each value's name says whose it is."""
    test = TESTED[name].self_test
    start = f"known_{name}_" if test.names else "known_"
    return [value for key, value in test.values().items() if key.startswith(start)]


def damage(machine, address):
    machine.write(address, bytes([machine.read(address, 1)[0] ^ 1]))


@pytest.mark.quick
def test_every_primitive_has_one():
    assert {part.name for part in TESTED.values()} == set(CHOOSABLE)
    assert {each.name for each in PARAMETER_SETS} <= set(TESTED)


@pytest.mark.parametrize(
    ("target", "profile"),
    [
        ("cortex-m4", "fast"),
        pytest.param("cortex-m4", "small", marks=SLOW),
        pytest.param("cortex-m4f", "fast", marks=SLOW),
        pytest.param("cortex-m0", "small", marks=SLOW),
    ],
)
def test_they_pass_on_the_emulator(machine, target, profile):
    emulated = machine(target, profile)
    assert {name: run(emulated, name) for name in TESTED} == dict.fromkeys(TESTED, 0)


@pytest.mark.parametrize("name", TESTED)
def test_it_passes_on_this_computer(host_library, name):
    work = (ctypes.c_uint64 * 1024)()
    assert getattr(host_library(), f"og_self_test_{name}")(work) == 0


@pytest.mark.parametrize("name", TESTED)
def test_it_fails_if_the_last_byte_of_any_known_answer_is_wrong(machine, name):
    emulated = machine()
    [segment] = [s for s in emulated.image.segments if s.data]
    known = known_answers(name)
    assert known
    for answer in known:
        copies = [
            segment.address + m.end() - 1 for m in re.finditer(re.escape(answer), segment.data)
        ]
        for address in copies:
            damage(emulated, address)
        assert run(emulated, name) == FAILED
        for address in copies:
            damage(emulated, address)


@pytest.mark.parametrize("name", TESTED)
def test_it_fails_if_the_primitive_reports_success_and_does_nothing(machine, name):
    emulated = machine()
    for operation in SUITES.named(TESTED[name].name).operations.values():
        if operation.public:
            emulated.write(emulated.address(operation.function) & ~1, RETURN_ZERO)
    assert run(emulated, name) == FAILED


def test_opaques_includes_the_servers_check_of_a_new_record(machine):
    emulated = machine()
    emulated.write(emulated.address("og_opaque_server_register_finish") & ~1, RETURN_MINUS_ONE)
    assert run(emulated, "opaque") == FAILED
