"""The example server: on the emulated chip with its real drivers, and under QEMU."""

import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from opaquegen.hil.verify.secrets import check_image
from opaquegen.reference import channel, opaque
from support.example_server import (
    BLANK_FLASH,
    EXAMPLE,
    MAX_ATTEMPTS,
    ServerChip,
    attempts,
    begin_login,
    client,
    refused,
)
from support.stm32_rng import Rng
from support.tools import needs

GPIO_MODER, GPIO_BSRR, LIGHT_PIN = 0x00, 0x18, 12
DEMCR, DWT_CTRL, DWT_CYCCNT = 0xE000_EDFC, 0xE000_1000, 0xE000_1004


def test_only_the_right_name_and_password_log_in(device):
    for name, password in (("alice", b"wrong"), ("bob", b"right")):
        with refused("wrong name or password"):
            client.log_in(device, name, password)
    assert client.log_in(device, "alice", b"right").command("L") == b"\0"


@pytest.mark.parametrize("name", ["alice", "nobody"])
def test_a_client_that_never_finishes_is_locked_out(device, name):
    for _ in range(MAX_ATTEMPTS):
        assert len(begin_login(device, name)[1]) == 320
    for anyone in (name, "alice"):
        with refused("locked"):
            client.log_in(device, anyone, b"right")


def test_only_a_valid_ke3_clears_the_count(device):
    for _ in range(MAX_ATTEMPTS - 1):
        begin_login(device)
    state, ke2 = begin_login(device)
    ke3, _ = opaque.client_login_finish(state, ke2, b"right", client.CONFIG)
    client.ask(device, "F", ke3)
    for _ in range(MAX_ATTEMPTS):
        begin_login(device)
        for stale in (ke3, b""):
            with refused("denied"):
                client.ask(device, "F", stale)
    with refused("locked"):
        begin_login(device)


def test_an_unknown_name_takes_as_long_as_the_known_one(firmware):
    device = ServerChip(firmware, count_cycles=True).boot(button=True)
    client.enrol(device, "alice", b"right")
    _, ke1 = opaque.client_login_start(b"right", client.CONFIG)
    device.chip.write(DEMCR, (1 << 24).to_bytes(4, "little"))
    device.chip.write(DWT_CTRL, (1).to_bytes(4, "little"))
    cycles, enrolled = [], device.flash.content
    for name in ("alice", "bob"):
        device.flash.content = enrolled  # a longer log of attempts is quicker to search
        device.chip.write(DWT_CYCCNT, bytes(4))
        client.ask(device, "L", client.padded(name) + ke1)
        cycles.append(int.from_bytes(device.chip.read(DWT_CYCCNT, 4), "little"))
    assert cycles[0] == cycles[1] > 1_000_000


def test_a_late_registration_is_refused(device):
    with refused("not enrolling"):
        client.enrol(device, "alice", b"another")
    with refused("not enrolling"):
        client.ask(device, "U", opaque.server_fake_record(client.CONFIG))
    assert client.log_in(device, "alice", b"right")


@pytest.mark.parametrize("button", [False, True])
def test_enrolment_needs_the_button_and_ends_at_the_first_login(firmware, button):
    device = ServerChip(firmware).boot(button)
    if button:
        begin_login(device)
    with refused("not enrolling"):
        client.enrol(device, "alice", b"right")


def test_a_reset_buys_no_guess_and_enrolment_unlocks(device):
    for _ in range(MAX_ATTEMPTS):
        begin_login(device.boot(button=False))
    with refused("locked"):
        begin_login(device.boot(button=False))
    client.enrol(device.boot(button=True), "alice", b"new")
    assert client.log_in(device.boot(button=False), "alice", b"new")


@pytest.mark.parametrize("fault", ["protected", "worn"])
def test_an_attempt_that_cannot_be_stored_gets_no_ke2(device, fault):
    device.flash.fault = fault
    with refused("storage failed"):
        begin_login(device)
    assert device.flash.locked
    device.flash.fault = None
    assert client.log_in(device, "alice", b"right")


def test_a_password_that_cannot_be_stored_leaves_the_old_one(device):
    session = client.log_in(device, "alice", b"right")
    device.flash.fault = "worn"
    with refused("storage failed"):
        session.change_password(b"new")
    device.flash.fault = None
    assert client.log_in(device, "alice", b"right")


def test_a_blank_chip_makes_its_keys_without_the_button(firmware):
    device = ServerChip(firmware)
    assert device.flash.content == BLANK_FLASH
    assert client.ask(device.boot(button=False), "S") == bytes([False, MAX_ATTEMPTS])


def test_a_damaged_store_serves_nobody_until_the_button_is_held(device):
    content = bytearray(device.flash.content)
    content[content.index(b"alice")] ^= 1
    device.flash.content = bytes(content)
    with refused("no keys"):
        begin_login(device.boot(button=False))
    client.enrol(device.boot(button=True), "alice", b"new")


def test_malformed_requests_are_refused_and_cost_no_attempt(device):
    for kind, data in (("L", b""), ("L", b"\0"), ("L", bytes(320)), ("?", b""), ("\0", b"")):
        with refused("malformed"):
            client.ask(device, kind, data)
    assert attempts(device) == 0


def test_a_command_switches_the_light(device):
    session, port = client.log_in(device, "alice", b"right"), device.chip.peripherals.ports["D"]
    assert session.command("L", b"\1") == session.command("L") == b"\1"
    assert port.values[GPIO_MODER] == 1 << 2 * LIGHT_PIN
    assert port.values[GPIO_BSRR] == 1 << LIGHT_PIN
    for kind, data in (("L", b"\2"), ("L", b"\0\0"), ("?", b""), ("U", bytes(192))):
        with refused("malformed"):
            session.command(kind, data)
    assert session.command("L", b"\0") == b"\0"
    assert port.values[GPIO_BSRR] == 1 << 16 + LIGHT_PIN


def test_commands_are_taken_only_through_the_channel(device):
    zero_key = client.Session(device, bytes(64))
    with refused("not logged in"):
        zero_key.command("L", b"\1")
    session = client.log_in(device, "alice", b"right")
    sealed = channel.seal(session.channel, b"L\0")
    channel.open(session.channel, client.ask(device, "C", sealed))
    for data in (b"", b"L\1", b"L\1" + bytes(16), sealed, bytes(320)):
        with refused("not logged in"):
            client.ask(device, "C", data)
    assert session.command("L") == b"\0"


@pytest.mark.parametrize("end", ["logout", "login", "reset"])
def test_a_session_ends(device, end):
    session = client.log_in(device, "alice", b"right")
    if end == "logout":
        session.command("Q")
    elif end == "login":
        begin_login(device)
    else:
        device.boot(button=False)
    with refused("not logged in"):
        session.command("L")


def test_a_new_password_replaces_the_old_one_in_flash(device):
    start = device.flash.content.index(b"alice") + client.NAME_SIZE
    old_masking_key = device.flash.content[start + 32 : start + 96]
    client.log_in(device, "alice", b"right").change_password(b"new")
    assert old_masking_key not in device.flash.content
    with refused("wrong name or password"):
        client.log_in(device.boot(button=False), "alice", b"right")
    assert client.log_in(device, "alice", b"new")


def test_a_change_of_password_cannot_be_finished_from_outside_its_session(device):
    record = opaque.server_fake_record(client.CONFIG)
    _, request = opaque.client_register_start(b"new", client.CONFIG)
    client.log_in(device, "alice", b"right").command("R", request)
    with refused("not enrolling"):
        client.ask(device, "U", record)
    with refused("malformed"):
        client.log_in(device, "alice", b"right").command("U", record)


def test_the_nonces_are_the_generators_words(device):
    drawn = len(device.rng.words)
    _, ke2 = begin_login(device)
    # The driver discards the first word after it starts the generator.
    words = device.rng.words[drawn + 1 : drawn + 9]
    assert ke2[32:64] == b"".join(word.to_bytes(4, "little") for word in words)


@pytest.mark.parametrize("fault", Rng.FAULTS)
def test_a_fault_of_the_generator_fails_one_login(device, fault):
    device.rng.fail(fault, after=3)
    with refused("random source failed"):
        begin_login(device)
    assert client.log_in(device, "alice", b"right")


def test_without_a_clock_for_the_generator_no_keys_are_made(firmware):
    device = ServerChip(firmware)
    device.rng.pll.locks = False
    with refused("no keys"):
        client.enrol(device.boot(button=True), "alice", b"right")


@pytest.mark.parametrize("part", ["401", "411", "446"])
def test_a_part_without_a_generator_stops_the_build(make, tmp_path, part):
    command = make("stm32-server", tmp_path, f"PART={part}", "SHARED=")
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert "has no random generator" in done.stderr


def test_the_test_source_is_not_compiled_by_accident(make, tmp_path):
    command = make("stm32-server", tmp_path, "SHARED=insecure_qemu.c")
    assert "not for real devices" in subprocess.run(command, capture_output=True, text=True).stderr
    assert not list(tmp_path.iterdir())


def test_the_qemu_image_makes_no_keys_on_a_chip(built_example):
    device = ServerChip(built_example("stm32-server", "qemu") / "INSECURE-qemu-only.elf")
    with refused("no keys"):
        client.enrol(device.boot(button=True), "alice", b"right")


@pytest.mark.slow
def test_the_linked_firmware_keeps_its_secrets(firmware):
    report = check_image(firmware)
    assert report.findings == []
    names = {function.name for function in report.functions}
    assert "og_opaque_server_login_start" in names
    assert not any("client" in name for name in names)


@pytest.fixture
def qemu_port(make, built_example):
    needs("qemu-system-arm")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    folder = built_example("stm32-server", "qemu")
    command = make("stm32-server", folder, "run-qemu", f"PORT={port}")
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            wait_until_listening(port, process)
            yield port
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def wait_until_listening(port, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    pytest.fail("QEMU did not start")


@pytest.mark.slow
def test_the_client_logs_in_under_qemu(qemu_port):
    def run(action, password):
        command = [sys.executable, EXAMPLE / "client.py", action, "alice"]
        command += ["--port", f"socket://127.0.0.1:{qemu_port}"]
        done = subprocess.run(command, input=password, capture_output=True, text=True)
        return done.returncode, (done.stdout + done.stderr).strip()

    assert run("enrol", "pässword\n") == (0, "Enrolled.")
    assert run("enrol", "late\n") == (1, "enrol failed: not enrolling")
    assert run("login", "late\n")[0] == 1
    assert run("login", "pässword\n") == (0, "Logged in.")
    assert run("change-password", "pa\u0308ssword\nnew\n") == (0, "Changed the password.")
    assert run("on", "new\n") == (0, "The light is on.")
