"""`opaquegen hil --board qemu`, and QEMU's process."""

import json
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from opaquegen.hil.boards.description import QEMU
from opaquegen.hil.boards.qemu import run_qemu
from opaquegen.hil.link import LinkError
from support.mutants import assembly_files, edited, write_files
from support.tools import needs

# RFC 9496, A.1: five times the generator.
FIVE_TIMES_BASE = "e882b131016b52c1d3337080187cf768423efccbb517bb495ab812c4160ff44e"


@pytest.fixture(autouse=True)
def _qemu():
    needs("qemu-system-arm")


@pytest.fixture
def small_tree(tree):
    return tree(profile="small")


def vector_file(folder, expected):
    call = {
        "operation": "ristretto255_mul_base",
        "misalign": 0,
        "arguments": {"scalar": "05".ljust(64, "0")},
        "published": {"out": expected},
    }
    cases = [{"name": "five", "calls": [call]}]
    path = folder / "vectors.json"
    path.write_text(json.dumps({"format": "opaquegen failures", "version": 1, "cases": cases}))
    return path


def running_qemus(process):
    return [child for child in process.children(recursive=True) if "qemu" in child.name()]


def test_a_good_tree_passes_and_reports_no_cycles(opaquegen, tree):
    run = opaquegen("hil", tree(), "--board", "qemu", "--count", 0, "--json")
    assert (run.status, run.json["failed"], run.json["cycle_source"]) == (0, 0, None)
    assert run.json["operations"]["opaque_server_login_finish"]["passed"]
    assert running_qemus(psutil.Process()) == []


def test_one_wrong_instruction_exits_1(opaquegen, small_tree, tmp_path):
    broken = shutil.copytree(small_tree, tmp_path / "broken")
    write_files(broken, edited(assembly_files(broken), "og_fe_mul_regs", "umaal", "umlal", 20))
    vectors = vector_file(tmp_path, FIVE_TIMES_BASE)
    run = opaquegen("hil", broken, "--board", "qemu", "--vectors", vectors)
    assert run.status == 1
    assert "ristretto255_mul_base" in run.out


def test_one_wrong_expected_value_exits_1(opaquegen, small_tree, tmp_path):
    wrong = FIVE_TIMES_BASE[:-1] + "f"
    run = opaquegen("hil", small_tree, "--board", "qemu", "--vectors", vector_file(tmp_path, wrong))
    assert run.status == 1
    assert wrong in run.out
    assert FIVE_TIMES_BASE in run.out


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process(number, firmware):
    """The signal goes to Python alone, so QEMU ends only if Python ends it."""
    script = (
        "import pathlib, signal, sys; from opaquegen.hil.boards.qemu import run_qemu\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "with run_qemu(pathlib.Path(sys.argv[1])) as link:\n"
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
    with run_qemu(firmware(profile="small", board=QEMU).elf) as link:
        [qemu] = running_qemus(psutil.Process())
        qemu.kill()
        with pytest.raises(LinkError, match="QEMU's serial line was unplugged or closed"):
            while link.read(60):
                pass


def test_a_qemu_that_does_not_start_is_quoted(tmp_path):
    refused = pytest.raises(LinkError, match=r"(?s)did not start.*unsupported machine")
    with refused, run_qemu(tmp_path / "firmware.elf", machine="abacus"):
        pass


def test_a_missing_qemu_exits_2(opaquegen, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    run = opaquegen("hil", "--board", "qemu")
    assert (run.status, "apt install qemu-system-arm" in run.err) == (2, True)
