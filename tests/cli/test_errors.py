"""However a command fails, there is a message, an exit status and, with --json, a document."""

import errno
import subprocess
import sys

import pytest

from opaquegen import __version__, codegen

pytestmark = pytest.mark.quick


def test_the_version_needs_no_command(opaquegen):
    run = opaquegen("--version")
    assert (run.status, run.out) == (0, f"opaquegen {__version__}\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["generate", "--bogus"], "--bogus"), (["hil", "--count", "-1"], "--count")],
)
def test_a_command_line_that_does_not_parse(opaquegen, arguments, cause):
    run = opaquegen(*arguments, "--json")
    assert (run.status, run.json["ok"]) == (2, False)
    assert cause in run.json["error"]
    assert opaquegen(*arguments).out == ""


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (OSError(errno.ENAMETOOLONG, "Too long", "name"), 2, "cannot use name: Too long."),
        (OSError(errno.ENOSPC, "No space left"), 2, "No space left."),
        (OSError(errno.EPIPE, "Broken pipe"), 2, "Broken pipe."),
        (MemoryError(), 2, "there is not enough memory."),
    ],
)
def test_a_failure_that_no_command_expects(opaquegen, monkeypatch, failure, status, message):
    def fail(*_):
        raise failure

    monkeypatch.setattr(codegen, "generate", fail)
    run = opaquegen("generate", "--json")
    assert (run.status, run.json) == (status, {"ok": False, "error": message})


def test_a_bug_of_ours_is_not_taken_for_a_failed_proof(opaquegen, monkeypatch):
    monkeypatch.setattr(codegen, "generate", lambda *_: 1 // 0)
    run = opaquegen("generate")
    assert run.status == 2
    assert f"an unexpected ZeroDivisionError at {__file__}:" in run.err


def test_nor_is_a_formula_that_raises_something_other_than_an_exception(opaquegen, tmp_path):
    (tmp_path / "f.py").write_text("def f(a):\n    raise GeneratorExit\n")
    run = opaquegen("analyze", f"{tmp_path / 'f.py'}:f")
    assert run.status == 2
    assert "GeneratorExit" in run.err


WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys(["capstone", "elftools", "pyocd", "serial", "unicorn"]))
from opaquegen.main import main
for sys.argv[1:] in (["hil"], ["bench"], ["verify"]):
    try:
        main()
    except SystemExit as ending:
        print(ending.code)
from opaquegen import errors, hil
try:
    hil.open_device("out/portable").__enter__()
except errors.UsageError as error:
    print(error.exit_status)
"""


def test_a_plain_install_names_the_extra(tmp_path):
    command = [sys.executable, "-c", WITHOUT_THE_EXTRA]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["2"] * 4
    assert done.stderr.count('pip install ".[hil]"') == 3
