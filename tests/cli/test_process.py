"""The command as a process: its signals, and its standard output."""

import json
import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from support.limits import file_size_limit

FORMULA = "def f(a):\n    return a + a\n"


def start(folder, *arguments, environment=(), **streams):
    (folder / "temporary").mkdir(exist_ok=True)
    return subprocess.Popen(
        [sys.executable, "-B", "-m", "opaquegen", *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder / "temporary"), **dict(environment)},
        # A shell starts background jobs with SIGINT ignored, and nohup does that to SIGHUP.
        preexec_fn=lambda: [
            signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)
        ],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


@pytest.mark.parametrize(
    ("command", "number"),
    [
        ("hil", signal.SIGTERM),
        pytest.param("hil", signal.SIGHUP, marks=pytest.mark.slow),
        pytest.param("hil", signal.SIGINT, marks=pytest.mark.slow),
        pytest.param("verify", signal.SIGTERM, marks=pytest.mark.slow),
        pytest.param("bench", signal.SIGHUP, marks=pytest.mark.slow),
    ],
)
def test_a_signal_ends_a_run_tidily(command, number, tree, tmp_path):
    junit = ["--junit", "report.xml"] if command == "hil" else []
    with start(tmp_path, command, tree(), "--json", *junit) as process:
        while process.poll() is None and not list(tmp_path.glob("temporary/opaquegen-*/*")):
            time.sleep(0.05)
        process.send_signal(number)
        process.send_signal(number)
        out, err = process.communicate()
    progress = b"Building\n" if command == "verify" else b""  # only verify logs its stages
    assert (process.returncode, err) == (128 + number, progress)
    assert json.loads(out) == {"ok": False, "error": "interrupted"}
    assert not list(tmp_path.glob("temporary/*"))
    if junit:
        error = ElementTree.parse(tmp_path / "report.xml").find(".//error")
        assert error.get("message") == "the run was interrupted"


def test_ctrl_c_while_the_program_loads(tmp_path):
    (tmp_path / "typer.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    with start(tmp_path, "--version") as process:  # python -m looks in the current folder first
        assert process.communicate() == (b"", b"")
    assert process.returncode == 130


def test_names_that_the_output_cannot_encode(tmp_path):
    name = os.fsdecode(b"caf\xe9.py")  # not UTF-8
    (tmp_path / name).write_text(FORMULA)
    arguments = ["analyze", f"{name}:f", "--emit", "Zeleňák"]
    with start(tmp_path, *arguments, environment={"PYTHONIOENCODING": "cp1252"}) as process:
        out, err = process.communicate()
    assert (process.returncode, err) == (0, b"")
    assert "files to Zele\\u0148ák." in out.decode("cp1252")
    assert (tmp_path / "Zeleňák/manifest.json").exists()


@pytest.mark.parametrize("arguments", [["--help"], ["analyze", "f.py:f", "--json"]])
def test_a_closed_pipe_exits_2_quietly(arguments, tmp_path):
    (tmp_path / "f.py").write_text(FORMULA)
    reading, writing = os.pipe()
    os.close(reading)
    with start(tmp_path, *arguments, stdout=writing) as process:
        os.close(writing)
        assert (process.stderr.read(), process.wait()) == (b"", 2)


def test_a_full_disk_is_named(tmp_path):
    (tmp_path / "f.py").write_text(FORMULA)
    with (tmp_path / "out.json").open("wb") as out, file_size_limit(10):
        process = start(tmp_path, "analyze", "f.py:f", "--json", stdout=out)
    with process:
        assert process.stderr.read() == b"error: cannot print: File too large.\n"
    assert process.returncode == 2


def test_an_error_that_cannot_be_printed_keeps_its_status(tmp_path):
    with (tmp_path / "log").open("wb") as log, file_size_limit(10):
        process = start(tmp_path, "generate", "--bogus", "--json", stdout=log, stderr=log)
    assert process.wait() == 2
