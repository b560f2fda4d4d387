"""Unmodified pyOCD and pyserial, against simulated boards."""

import io
import time
from dataclasses import replace
from hashlib import sha512
from pathlib import Path
from types import SimpleNamespace

import pytest
import serial
from pyocd.core.exceptions import FlashFailure
from pyocd.flash.file_programmer import FileProgrammer
from pyocd.probe.stlink.stlink import STLink

from opaquegen import codegen
from opaquegen.errors import UsageError
from opaquegen.hil.boards import rtt_link
from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.boards.probe import choose_probe, open_session, program
from opaquegen.hil.boards.serial_link import open_serial
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.launch import Setup
from opaquegen.hil.link import DeviceHung, LinkError
from opaquegen.hil.runner.job import HilJob
from support.released import RELEASE
from support.simulated_board import FLASH_BASE, RAM_BASE
from support.simulated_probe import DEVICE_IDS

NUCLEO = "nucleo-f401re"
LINKS = ("uart", "rtt")


@pytest.fixture
def start(firmware):
    """`start(probe, link)` is what `opaquegen hil` does between building and running cases."""

    def start_board(attached, link, name=None, harness=None, **options):
        name = name or attached.board.chip.board.name
        built = firmware(profile="small", board=find_board(name), link=link)
        setup = Setup(name, port=attached.board.port if link == "uart" else None, **options)
        setup.check()
        return setup.start(replace(built, harness=harness or built.harness))

    return start_board


@pytest.fixture
def running(plug_in, firmware):
    """`running(link)` is the probe of a board that has its firmware already, which saves time."""

    def attach(link):
        probe = plug_in(NUCLEO)
        built = firmware(profile="small", board=find_board(NUCLEO), link=link)
        probe.board.chip.program(built.binary.read_bytes())
        probe.board.press_reset()
        return probe

    return attach


def multiplies(device):
    six, seven, product = (number.to_bytes(32, "little") for number in (6, 7, 42))
    return device.call("scalar_mul", a=six, b=seven)["out"] == product


def logs_in(device):
    client = {"password": b"hunter2", "random": bytes(range(128))}
    keys = device.call("opaque_server_keygen", random=bytes(range(96)))["keys"]
    user = {"credential_id": b"alice", "keys": keys}
    asked = device.call("opaque_client_register_start", **client)
    response = device.call("opaque_server_register_start", request=asked["request"], **user)
    record = device.call(
        "opaque_client_register_finish", state=asked["state"], **response.outputs, **client
    )["record"]
    ke1 = device.call("opaque_client_login_start", **client)
    ke2 = device.call(
        "opaque_server_login_start", ke1=ke1["ke1"], record=record, random=bytes(96), **user
    )
    ke3 = device.call("opaque_client_login_finish", state=ke1["state"], ke2=ke2["ke2"], **client)
    done = device.call("opaque_server_login_finish", state=ke2["state"], ke3=ke3["ke3"])
    return done.status == 0 and done["session_key"] == ke3["session_key"]


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name == NUCLEO else pytest.mark.slow) for name in DEVICE_IDS],
)
def test_each_board_is_flashed_and_logs_in(name, link, plug_in, start, firmware):
    probe = plug_in(name)
    with start(probe, link) as device:
        assert logs_in(device)
    binary = firmware(profile="small", board=find_board(name), link=link).binary.read_bytes()
    assert probe.board.chip.read(FLASH_BASE, len(binary)) == binary
    assert all(sector.start < len(binary) for sector in probe.board.flash.erased_sectors)
    assert not probe.is_open


@pytest.mark.slow
def test_the_command_gives_a_verdict_and_cycle_counts(plug_in, opaquegen, tree):
    plug_in("stm32f4discovery", count_cycles=True)
    run = opaquegen(
        "hil", tree(profile="small"), "--board", "stm32f4discovery", "--soak", 1, "--json"
    )
    assert (run.status, run.json["cycle_source"]) == (0, "measured")
    assert run.json["operations"]["soak_rounds"]["cycles"] > 1_000_000


@pytest.mark.parametrize("link", LINKS)
def test_no_flash_uses_what_is_there_unless_it_is_stale(link, plug_in, start, tree):
    probe = plug_in(NUCLEO, count_cycles=True)
    with start(probe, link):
        pass
    probe.board.flash.write_protected = True
    probe.plugged_in = link == "rtt"
    with start(probe, link, flash=False) as device:
        assert multiplies(device)
        assert device.counts_cycles  # although pyOCD switched the counter off when it left
    other = Harness.around(tree())
    with pytest.raises(UsageError, match="stale"), start(probe, link, harness=other, flash=False):
        pass


def test_no_flash_over_rtt_names_firmware_for_a_serial_port(running, start, monkeypatch):
    monkeypatch.setattr(rtt_link, "_START_SECONDS", 0)
    probe = running("uart")
    with pytest.raises(LinkError, match="no RTT channel"), start(probe, "rtt", flash=False):
        pass


@pytest.mark.parametrize("link", LINKS)
def test_a_reset_is_survived_and_unplugging_is_named(link, running, start):
    probe = running(link)
    with start(probe, link, flash=False) as device:
        assert multiplies(device)
        probe.board.press_reset()
        assert multiplies(device)
        probe.board.unplug_port()
        probe.plugged_in = False
        with pytest.raises(LinkError, match="unplugged"):
            multiplies(device)


def test_no_flash_passes_over_an_earlier_programs_rtt_block(running, start):
    probe = running("rtt")
    probe.board.chip.write(RAM_BASE + 0x100, b"SEGGER RTT".ljust(24, b"\0"))
    with start(probe, "rtt", flash=False) as device:
        assert multiplies(device)


def test_a_request_larger_than_the_rtt_ring_passes(running, start):
    message = bytes(range(256)) * 20
    with start(running("rtt"), "rtt", flash=False) as device:
        assert device.call("sha512", message=message)["digest"] == sha512(message).digest()


def test_a_halted_core_does_not_hang_rtt(running, start, monkeypatch):
    probe = running("rtt")
    with start(probe, "rtt", flash=False) as device:
        monkeypatch.setattr(rtt_link, "_FULL_SECONDS", 0.01)
        monkeypatch.setattr("opaquegen.hil.device.CALL_PATIENCE", 0.1)
        probe.board.halted = True
        with pytest.raises(DeviceHung, match="fell silent"):
            device.call("sha512", message=bytes(1500))


def test_another_chip_is_not_flashed(plug_in, start):
    probe = plug_in("nucleo-f446re")
    with pytest.raises(UsageError, match="0x421, not 0x433"), start(probe, "rtt", name=NUCLEO):
        pass
    assert probe.board.flash.erased_sectors == []


def test_another_family_is_not_flashed_even_if_the_file_gives_no_id(plug_in):
    probe, board = plug_in(NUCLEO, device_id=0x415), replace(find_board(NUCLEO), device_id=None)
    refused = pytest.raises(UsageError, match="0x415, which no STM32F4 has")
    with refused, open_session(board, probe, halt=True):
        pass


def test_the_old_programs_interrupts_are_stopped_before_flashing(plug_in):
    board, binary = find_board(NUCLEO), bytes.fromhex("00100020 09000008 10bf fde7")
    with open_session(board, plug_in(NUCLEO), halt=True) as session:
        for step in ("init", "erase_sector"):
            session.options[f"flash.timeout.{step}"] = 0.5
        merely_halted = FileProgrammer(session, chip_erase="sector")
        with pytest.raises(FlashFailure, match="timed out"):
            merely_halted.program(io.BytesIO(binary), "bin", base_address=FLASH_BASE)
    probe = plug_in(NUCLEO)
    with open_session(board, probe, halt=True) as session:
        program(session, board, binary)
    assert probe.board.chip.read(FLASH_BASE, len(binary)) == binary


def test_a_chip_that_boots_from_its_rom_is_named(plug_in, start):
    probe = plug_in(NUCLEO)
    probe.board.boot_pin_high = True
    with pytest.raises(LinkError, match=r"(?s)starts at 0x1fff0000.*BOOT0"), start(probe, "rtt"):
        pass


@pytest.fixture
def refusal(opaquegen, monkeypatch):
    """`refusal(board)` is the error that `hil` gives before it generates anything."""
    monkeypatch.setattr(codegen, "generate", lambda *_: pytest.fail("a tree was generated"))

    def run(board):
        done = opaquegen("hil", "--board", board)
        assert done.status == 2
        return done.err

    return run


def test_an_old_st_link_is_to_be_updated(plug_in, refusal):
    """pyOCD's own driver reads the version, from a stand-in for the probe's USB side."""
    v2j23 = (2 << 12 | 23 << 6).to_bytes(2, "big") + bytes(4)
    usb = SimpleNamespace(
        is_open=False, open=lambda: None, serial_number="57FF", transfer=lambda *_, **__: v2j23
    )
    plug_in(NUCLEO).create_associated_board = STLink(usb).get_board_id
    message = refusal(NUCLEO)
    assert "V2J23" in message
    assert "Update the probe's firmware" in message
    assert "pyocd_target" not in message


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('pyocd_target = "stm32f4999"', "Check its pyocd_target"),
        ('pyocd_target = "nrf52840"', "no STM32F4"),
        ("device_id = 0x415", "no STM32F4"),
    ],
)
def test_a_wrong_chip_in_a_file_is_refused_before_the_build(line, message, plug_in, refusal):
    plug_in(NUCLEO)
    Path("board.toml").write_text(f"format = 1\nflash_kib = 512\nram_kib = 96\n{line}\n")
    assert message in refusal("board.toml")


def test_a_broken_pyocd_yaml_is_named(plug_in, refusal):
    plug_in(NUCLEO)
    Path("pyocd.yaml").write_text("frequency: [")
    assert "Check any pyocd.yaml" in refusal(NUCLEO)


def test_pyocd_does_not_change_the_current_folder(plug_in, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYOCD_PROJECT_DIR", str(tmp_path.parent))
    with open_session(find_board(NUCLEO), plug_in(NUCLEO), halt=True):
        assert Path.cwd() == tmp_path


@pytest.mark.parametrize(
    ("lines", "levels"),
    [("", (True, True)), ("dtr = false", (False, True)), ("rts = false", (True, False))],
)
def test_a_board_file_sets_dtr_and_rts(lines, levels, running, firmware, monkeypatch, tmp_path):
    """A pseudo-terminal has no such lines, so this notes what the port is opened with."""
    opened_with, open_port = set(), serial.Serial.open

    def note(port):
        opened_with.add((port.dtr, port.rts))
        open_port(port)

    monkeypatch.setattr(serial.Serial, "open", note)
    path, probe = tmp_path / "board.toml", running("uart")
    path.write_text(f"format = 1\nflash_kib = 512\nram_kib = 96\n[serial]\n{lines}\n")
    setup = Setup(str(path), port=probe.board.port, flash=False)
    setup.check()
    with setup.start(firmware(profile="small", board=find_board(NUCLEO), link="uart")) as device:
        assert multiplies(device)
    assert opened_with == {levels}


def test_an_early_discovery_is_known_despite_its_wrong_id(plug_in):
    probe = plug_in("stm32f4discovery", device_id=0x411)
    with open_session(find_board("stm32f4discovery"), probe, halt=True):
        pass
    refused = pytest.raises(UsageError, match="0x413, not 0x433")
    with refused, open_session(find_board(NUCLEO), probe, halt=True):
        pass


def test_protected_flash_is_named(plug_in, start):
    probe = plug_in(NUCLEO)
    probe.board.flash.write_protected = True
    with pytest.raises(LinkError, match=r"(?s)could not flash.*protected"), start(probe, "rtt"):
        pass


def test_a_busy_probe_is_named(plug_in, start):
    probe = plug_in(NUCLEO)
    probe.in_use = True
    with pytest.raises(LinkError, match="busy\n  Close any debugger"), start(probe, "rtt"):
        pass


@pytest.mark.parametrize(
    ("target", "message"),
    [("stm32f4999", "Check its pyocd_target"), ("cortex_m", "no STM32F4")],
)
def test_a_wrong_pyocd_target_is_named(target, message, plug_in, firmware, tmp_path):
    plug_in(NUCLEO)
    path = tmp_path / "board.toml"
    path.write_text(f'format = 1\nflash_kib = 512\nram_kib = 96\npyocd_target = "{target}"\n')
    built = firmware(profile="small", board=find_board(NUCLEO), link="rtt")
    with pytest.raises(UsageError, match=message), Setup(str(path)).start(built):
        pass


def test_a_users_board_runs_on_its_own_usart(plug_in, start):
    path = RELEASE / "boards/blackpill-f411.toml"
    with start(plug_in(path, device_id=0x431), "uart", name=str(path)) as device:
        assert multiplies(device)


def test_probe_picks_among_several(plug_in, start):
    bystander, chosen = plug_in(NUCLEO, "066AFF01"), plug_in(NUCLEO, "066AFF")
    assert choose_probe("ff01") is bystander
    with start(chosen, "rtt", probe="066aff") as device:
        assert multiplies(device)
    assert bystander.board.flash.erased_sectors == []


@pytest.mark.parametrize("command", ["hil", "bench"])
def test_nothing_attached_exits_2_at_once(command, plug_in, opaquegen):
    started = time.process_time()
    run = opaquegen(command, "--board", "stm32f4discovery")
    assert run.status == 2
    assert "no debug probe was found" in run.err
    assert time.process_time() - started < 2  # so nothing was generated or built


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--board", NUCLEO], "2 debug probes are attached. Choose one with:\n  --probe A1"),
        (["--board", NUCLEO, "--probe", "C"], "no debug probes match 'C'"),
        (["--board", NUCLEO, "--probe", "1"], "2 debug probes match '1'"),
        (["--board", NUCLEO, "--probe", "A1", "--port", "absent"], "it does not exist"),
        (["--board", NUCLEO, "--probe", "A1", "--port", "x", "--no-flash"], "no probe is used"),
        (["--probe", "A1"], "nothing is flashed without that"),
        (["--board", "qemu", "--port", "absent"], "--port is for a physical board"),
    ],
)
def test_unclear_choices_exit_2_and_flash_nothing(arguments, message, plug_in, opaquegen):
    probes = [plug_in(NUCLEO, "A1"), plug_in(NUCLEO, "B1")]
    run = opaquegen("hil", *arguments)
    assert run.status == 2
    assert message in run.err
    assert not any(probe.board.flash.erased_sectors for probe in probes)


def test_a_busy_port_exits_2(plug_in, opaquegen):
    port = plug_in(NUCLEO).board.port
    with open_serial(port, 115_200):
        run = opaquegen("hil", "--board", NUCLEO, "--port", port)
    assert (run.status, "is busy" in run.err) == (2, True)


def test_without_flashing_no_compiler_is_claimed(running, firmware, monkeypatch):
    """The board has this tree, but nothing shows that Clang built it."""
    built = firmware(profile="small", board=find_board(NUCLEO), link="uart")
    monkeypatch.setattr(Setup, "build", lambda *_: built)
    setup = Setup(NUCLEO, running("uart").board.port, flash=False, compiler="clang")
    outcome = HilJob(setup, built.harness.tree, soak=1).run(lambda *_: None)
    assert (outcome.report.ok, outcome.compiler) == (True, None)
