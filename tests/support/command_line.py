"""Runs the `opaquegen` command inside the test's process, where pyOCD sees simulated probes."""

import json
import signal
import sys
from dataclasses import dataclass

import pytest

from opaquegen.main import main


@dataclass(frozen=True)
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def opaquegen(monkeypatch, capsys, tmp_path):
    """`opaquegen(*arguments)` runs the command in an empty folder, and returns a `Run`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["opaquegen", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Run(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def press_ctrl_c():
    """`press_ctrl_c()` sends this process SIGINT.

    A shell starts background jobs with SIGINT ignored, so Python's handler is put back first.
    """
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, usual)
