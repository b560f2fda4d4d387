"""The feature-activation example: under QEMU, and on the emulated chip with its real drivers."""

import importlib.util
import io
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import serialization

from opaquegen.hil.boards.qemu import serve_qemu
from opaquegen.hil.chip import Chip
from opaquegen.hil.firmware.build import flash_image
from opaquegen.hil.image import Image
from opaquegen.hil.kit.inputs import flip
from support.boards import EMULATOR
from support.stm32_flash import SECTOR_SIZE, STORE, Flash
from support.tools import ROOT, needs

SCRIPT = ROOT / "examples/feature-activation/grant.py"
UNIQUE_ID, SERIAL_NUMBER, QEMU_SERIAL_NUMBER = 0x1FFF7A10, b"serial no. 1", bytes(range(12))

specification = importlib.util.spec_from_file_location("grant", SCRIPT)
grant = importlib.util.module_from_spec(specification)
specification.loader.exec_module(grant)


def run(*arguments):
    return subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module")
def built(make, built_once):
    """The folder with the issuer's key and both images."""

    def build(folder):
        assert run("new-key", folder).returncode == 0
        subprocess.run(
            make("feature-activation", folder, folder / "device.elf", "qemu"), check=True
        )

    return built_once("example-feature-activation", build)


class Device:
    """The real firmware on the emulated chip. To the script it is a serial port."""

    def __init__(self, elf):
        self.chip = Chip(EMULATOR)
        self.chip.program(flash_image(elf))
        self.flash = Flash(self.chip)
        self.flash.content = b"\xff" * len(STORE)
        self.chip.cpu.mem_map(UNIQUE_ID & ~0xFFF, 0x1000)
        self.chip.cpu.mem_write(UNIQUE_ID, SERIAL_NUMBER)
        self.reset()

    def reset(self):
        self.chip.reset()
        self.chip.run()

    def write(self, data):
        self.chip.usart.receive(data)
        self.chip.run()
        self.readline = io.BytesIO(self.chip.usart.take_sent()).readline

    @property
    def licence(self):
        status = grant.status(self)
        return status.number, status.features


@pytest.fixture
def chip(built):
    return Device(built / "device.elf")


def refused(reason):
    return pytest.raises(grant.Refused, match=reason)


@pytest.mark.parametrize("name", ["device.elf", "qemu-only.elf"])
def test_it_has_8_kib_of_ram_and_links_only_ml_dsa_44(built, name):
    symbols = Image(built / name).symbols
    assert (symbols["stack_bottom"], symbols["ram_end"]) == (0x2000_0000, 0x2000_2000)
    assert symbols["stack_top"] <= symbols["bss_end"] <= symbols["ram_end"]
    assert [name for name in symbols if name.endswith("_verify")] == ["og_ml_dsa_44_verify"]
    assert "og_sha256_compress" not in symbols


def test_under_qemu_it_takes_its_own_grant_once_and_refuses_the_others(built, tmp_path):
    needs("qemu-system-arm")

    def signed(name, serial_number, number):
        settings = ["--serial", serial_number.hex(), "--number", str(number), "--features", "0x5"]
        assert run("sign", built, tmp_path / name, *settings).returncode == 0
        return tmp_path / name

    ours, theirs = signed("ours", QEMU_SERIAL_NUMBER, 1), signed("theirs", SERIAL_NUMBER, 2)
    altered = signed("altered", QEMU_SERIAL_NUMBER, 2)
    altered.write_bytes(flip(altered.read_bytes(), 15, bit=1))  # one more feature
    with serve_qemu(built / "qemu-only.elf", "netduinoplus2", 1) as port:
        before = f"serial {QEMU_SERIAL_NUMBER.hex()}, grant 0, features 0x0\n"
        after = f"serial {QEMU_SERIAL_NUMBER.hex()}, grant 1, features 0x5\n"
        assert run("status", port).stdout == before
        assert run("send", port, ours).stdout == after
        for file, reason in (
            (theirs, "another device"),
            (altered, "not sign"),
            (ours, "not newer"),
        ):
            done = run("send", port, file)
            assert done.returncode == 1 and reason in done.stderr
        assert run("status", port).stdout == after


def test_a_grant_outlasts_a_reset_and_an_older_one_stays_refused(built, chip):
    older, newer = (grant.sign(built, SERIAL_NUMBER, number, 8 - number) for number in (1, 7))
    grant.send(chip, older)
    grant.send(chip, newer)
    chip.reset()
    for replayed in (older, newer):
        with refused("not newer"):
            grant.send(chip, replayed)
    assert chip.licence == (7, 1)


def test_another_issuer_or_a_nearly_right_serial_number_is_refused(built, chip, tmp_path):
    grant.new_key(tmp_path)
    with refused("did not sign"):
        grant.send(chip, grant.sign(tmp_path, SERIAL_NUMBER, 1, 1))
    with refused("another device"):
        grant.send(chip, grant.sign(built, flip(SERIAL_NUMBER, 11), 1, 1))
    assert chip.licence == (0, 0)


def test_a_transfer_that_was_left_unfinished_does_no_harm(built, chip):
    signed = grant.sign(built, SERIAL_NUMBER, 1, 3)
    chip.write(b"G")
    chip.write(signed[:16].hex().encode())
    chip.write(b"abc")
    grant.send(chip, signed)
    assert chip.licence == (1, 3)


def test_an_entry_that_a_power_cut_tore_switches_nothing_on(built, chip):
    grant.send(chip, grant.sign(built, SERIAL_NUMBER, 1, 1))
    stored = chip.flash.content
    chip.flash.content = stored[:8] + bytes.fromhex("ff0f0200") + stored[12:]
    assert chip.licence == (1, 1)
    grant.send(chip, grant.sign(built, SERIAL_NUMBER, 2, 3))
    assert chip.licence == (2, 3)


@pytest.mark.parametrize("fault", ["worn", "full"])
def test_a_grant_that_cannot_be_stored_is_refused(built, chip, fault):
    if fault == "full":
        chip.flash.content = bytes(SECTOR_SIZE)
    else:
        chip.flash.fault = fault
    with refused("could not be stored"):
        grant.send(chip, grant.sign(built, SERIAL_NUMBER, 1, 1))
    assert chip.licence == (0, 0)


def test_the_script_keeps_its_key_and_refuses_bad_input(built):
    key = (built / "issuer.pem").read_bytes()
    assert run("new-key", built).returncode == 2
    assert (built / "issuer.pem").read_bytes() == key
    assert (built / "issuer.pem").stat().st_mode & 0o077 == 0
    for serial_number, number in ((b"short", 1), (SERIAL_NUMBER, 0), (SERIAL_NUMBER, 65536)):
        with pytest.raises(ValueError, match="number"):
            grant.sign(built, serial_number, number, 1)
    with pytest.raises(ValueError, match="3748 bytes"):
        grant.send(None, b"too short")


def test_the_script_says_when_its_key_is_encrypted(tmp_path):
    pem = grant.MLDSA44PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(b"passphrase"),
    )
    (tmp_path / "issuer.pem").write_bytes(pem)
    with pytest.raises(ValueError, match="is encrypted"):
        grant.sign(tmp_path, SERIAL_NUMBER, 1, 1)
