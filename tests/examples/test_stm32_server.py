"""The example server: on the emulated chip with its real drivers, and under QEMU."""

import dataclasses
import importlib.util
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from opaquegen.hil.chip import Chip
from opaquegen.hil.firmware.build import flash_image
from opaquegen.hil.verify.secrets import check_image
from opaquegen.reference import opaque
from support.boards import EMULATOR
from support.stm32_rng import Rng
from support.tools import ROOT, needs

EXAMPLE = ROOT / "examples" / "stm32-server"
MAX_ATTEMPTS = 5
GPIO_IDR = 0x10
STORE_STATUS, STORE_WRITABLE = 0x2001_C000, 0x2001_C004  # as in lasting_store.c
STORE_BLANK, STORE_DAMAGED = 1, 2
DEMCR, DWT_CTRL, DWT_CYCCNT = 0xE000_EDFC, 0xE000_1000, 0xE000_1004


def load_client():
    specification = importlib.util.spec_from_file_location("client", EXAMPLE / "client.py")
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    # Skip Argon2id, which only the client runs. The test under QEMU uses the real one.
    module.CONFIG = dataclasses.replace(module.CONFIG, stretch=opaque.stretch_identity)
    return module


client = load_client()


class ServerChip:
    """The emulated chip with its random generator. To the client it looks like a serial port."""

    def __init__(self, elf, count_cycles=False):
        self.chip = Chip(EMULATOR, count_cycles)
        self.rng = Rng(self.chip)
        self.chip.program(flash_image(elf))

    def boot(self, button):
        self.chip.reset()
        self.chip.peripherals.ports["A"].values[GPIO_IDR] = int(button)
        self.chip.run()
        return self

    def write(self, data):
        self.chip.usart.receive(data)

    def readline(self):
        self.chip.run()
        return self.chip.usart.take_sent()


@pytest.fixture
def firmware(built_example):
    return built_example("stm32-server") / "server-f407.elf"


@pytest.fixture
def device(firmware):
    device = ServerChip(firmware).boot(button=True)
    client.enrol(device, "alice", b"right")
    return device


def refused(reason):
    return pytest.raises(client.Refused, match=reason)


def begin_login(device, name="alice"):
    state, ke1 = opaque.client_login_start(b"right", client.CONFIG)
    return state, client.ask(device, "L", client.padded(name) + ke1)


def test_only_the_right_name_and_password_log_in(device):
    for name, password in (("alice", b"wrong"), ("bob", b"right")):
        with refused("wrong name or password"):
            client.log_in(device, name, password)
    assert len(client.log_in(device, "alice", b"right")) == 64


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
    cycles = []
    for name in ("alice", "alicV"):  # as long as each other to decode from hexadecimal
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


@pytest.fixture(scope="session")
def lasting_firmware(make, arm_build, built_once):
    def build(folder):
        sources = ["main.c server.c lines.c $(STARTUP)/startup.c $(STM32)/usart.c"]
        sources.append(str(ROOT / "tests/examples/lasting_store.c"))
        objects = " ".join(map(str, arm_build().objects))
        settings = f"SHARED={' '.join(sources)}", f"CFLAGS=-O2 {objects}"
        subprocess.run(make("stm32-server", folder, *settings), check=True)

    return built_once("example-with-a-lasting-store", build) / "server-f407.elf"


@pytest.fixture
def lasting_device(lasting_firmware):
    device = ServerChip(lasting_firmware)
    device.chip.write(STORE_STATUS, bytes([STORE_BLANK, 0, 0, 0]))
    device.chip.write(STORE_WRITABLE, bytes([1, 0, 0, 0]))
    client.enrol(device.boot(button=True), "alice", b"right")
    return device


def test_with_a_lasting_store_a_reset_buys_no_guess_and_enrolment_unlocks(lasting_device):
    device = lasting_device
    for _ in range(MAX_ATTEMPTS):
        begin_login(device.boot(button=False))
    with refused("locked"):
        begin_login(device.boot(button=False))
    client.enrol(device.boot(button=True), "alice", b"new")
    assert client.log_in(device.boot(button=False), "alice", b"new")


def test_an_attempt_that_cannot_be_stored_gets_no_ke2(lasting_device):
    lasting_device.chip.write(STORE_WRITABLE, bytes(4))
    with refused("storage failed"):
        begin_login(lasting_device)


def test_a_damaged_store_serves_nobody_until_the_button_is_held(lasting_device):
    device = lasting_device
    device.chip.write(STORE_STATUS, bytes([STORE_DAMAGED, 0, 0, 0]))
    with refused("no keys"):
        begin_login(device.boot(button=False))
    client.enrol(device.boot(button=True), "alice", b"new")


def test_malformed_lines_are_refused_and_cost_no_attempt(device):
    for line in (b"L00", b"Lzz", b"L0", b"L" + b"00" * 5000, b"?", b"\0", b"\xff\xfe"):
        device.write(line + b"\n")
        assert device.readline() == b"-malformed\n"
    assert client.log_in(device, "alice", b"right")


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
