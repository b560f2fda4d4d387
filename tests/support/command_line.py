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
    """`opaquegen(*arguments)` runs in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["opaquegen", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Run(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def press_ctrl_c():
    """Works even in a background job, which starts with the signal ignored."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, usual)
