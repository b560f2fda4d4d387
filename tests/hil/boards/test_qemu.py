"""`opaquegen hil --board qemu`, and QEMU's process. tests/cli has the runs that must fail."""

import signal
import subprocess
import sys

import psutil
import pytest

from opaquegen.hil.boards.qemu import run_qemu
from opaquegen.hil.launch import Setup
from opaquegen.hil.link import DeviceFailure, LinkError
from opaquegen.hil.suites import SUITES
from support.boards import QEMU
from support.relinking import relinked, replace_once
from support.tools import needs


@pytest.fixture(autouse=True)
def _qemu():
    needs("qemu-system-arm")


def running_qemus(process):
    return [child for child in process.children(recursive=True) if "qemu" in child.name()]


@pytest.mark.slow
def test_a_good_tree_passes_and_reports_no_cycles(opaquegen, tree, pytestconfig):
    """QEMU's serial line is slow, so this takes the whole tree only with --exhaustive."""
    only = [] if pytestconfig.getoption("exhaustive") else ["opaque"]
    run = opaquegen("hil", tree(only=only), "--board", "qemu", "--count", 0, "--json")
    assert (run.status, run.json["failed"], run.json["cycle_source"]) == (0, 0, None)
    assert run.json["operations"]["opaque_server_login_finish"]["passed"]
    assert running_qemus(psutil.Process()) == []


def test_a_fault_is_reported_through_qemus_own_exception_entry(firmware, arm_build, tmp_path):
    """The emulated chip lets this instruction pass, and silicon does not."""
    soak, last = (SUITES.named("soak").folder / "soak.c").read_text(), "out->product[0] = 1;"
    unaligned = '__asm__ volatile("add r0, sp, #1; ldm r0, {r1, r2}" ::: "r0", "r1", "r2");'
    text = replace_once(soak, last, last + unaligned)
    with Setup("qemu").start(relinked(firmware(), arm_build(), tmp_path, "soak.c", text)) as device:
        with pytest.raises(
            DeviceFailure, match=r"\(og_hil_soak_start_adapter\+0x\w+\).* unaligned"
        ):
            device.call("soak_start", seed=b"")
        assert device.call("fe_reduce", a=bytes(32))["r"] == bytes(32)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process(number, firmware):
    """The signal goes to Python alone, so QEMU ends only if Python ends it."""
    script = (
        "import pathlib, signal, sys; from opaquegen.hil.boards.qemu import run_qemu\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "with run_qemu(pathlib.Path(sys.argv[1]), 'netduinoplus2', 1) as link:\n"
        "    print(flush=True)\n"
        "    while True: link.read(1)\n"
    )
    command = [sys.executable, "-c", script, firmware(profile="small", board=QEMU).elf]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as python:
        python.stdout.readline()
        [qemu] = running_qemus(psutil.Process(python.pid))
        addresses = {connection.laddr.ip for connection in qemu.net_connections()}
        python.send_signal(number)
        python.wait(60)
    assert not qemu.is_running()
    assert addresses == {"127.0.0.1"}


def test_a_qemu_that_dies_is_named(firmware):
    with run_qemu(firmware(profile="small", board=QEMU).elf, "netduinoplus2", 1) as link:
        [qemu] = running_qemus(psutil.Process())
        qemu.kill()
        with pytest.raises(LinkError, match="QEMU's serial line was unplugged or closed"):
            while link.read(60):
                pass


def test_a_qemu_that_does_not_start_is_quoted(tmp_path):
    refused = pytest.raises(LinkError, match=r"(?s)did not start.*unsupported machine")
    with refused, run_qemu(tmp_path / "firmware.elf", "abacus", 0):
        pass


def test_a_missing_qemu_exits_2(opaquegen, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    run = opaquegen("hil", "--board", "qemu")
    assert (run.status, "apt install qemu-system-arm" in run.err) == (2, True)
