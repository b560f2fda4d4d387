"""The `opaquegen` command. Private."""

import signal
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from typing import Annotated, NoReturn, TextIO, cast

import typer

from opaquegen import __version__
from opaquegen.commands.analyze import analyze
from opaquegen.commands.bench import bench
from opaquegen.commands.generate import generate
from opaquegen.commands.hil import hil
from opaquegen.commands.verify import verify
from opaquegen.display import err, print_json, say
from opaquegen.errors import OpaquegenError, UsageError
from opaquegen.signals import Stopped, stopping_cleanly
from opaquegen.streams import GuardedStream

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(generate)
app.command()(hil)
app.command()(bench)
app.command()(verify)
app.command()(analyze)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"opaquegen {__version__}")
        raise typer.Exit


@app.callback()
def _describe(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Generate, prove and test OPAQUE password login for microcontrollers."""


def main() -> NoReturn:
    stdout, stderr = GuardedStream(sys.stdout), GuardedStream(sys.stderr)
    with (
        stopping_cleanly(),
        redirect_stdout(cast(TextIO, stdout)),
        redirect_stderr(cast(TextIO, stderr)),
    ):
        status = _run()
        stdout.flush()
        if stdout.failure:
            status = status or UsageError.exit_status
            if not isinstance(stdout.failure, BrokenPipeError):  # as after `| head`
                err.print(f"error: cannot print: {stdout.failure.strerror}.", soft_wrap=True)
        stderr.flush()
    sys.exit(status)


def _run() -> int:
    """Run the command, report any error, and return the exit status."""
    try:
        app(prog_name="opaquegen")
    except SystemExit as ending:
        return _after_typer(ending)
    except BaseException as error:
        return _report(error)
    return 0


def _after_typer(ending: SystemExit) -> int:
    """The exit status once Typer has raised `SystemExit`, as it does at the end of every command.

    Typer also does so after it has caught Ctrl-C, a closed pipe or a bad command line. Those are
    found again behind the exception, so that they get our exit statuses and our --json document.
    """
    cause = ending.__context__
    if isinstance(cause, typer.Exit | typer.Abort):
        cause = cause.__cause__
    if isinstance(cause, KeyboardInterrupt | OSError | EOFError):
        return _report(cause)
    if describe := getattr(cause, "format_message", None):  # a command line that does not parse
        _report_as_json(describe())
    return int(ending.code or 0)


def _report(error: BaseException) -> int:
    if isinstance(error, KeyboardInterrupt):
        _report_as_json("interrupted")
        return (error if isinstance(error, Stopped) else Stopped(signal.SIGINT)).exit_status
    message = _explain(error)
    err.print(f"error: {message}", soft_wrap=True)
    _report_as_json(message)
    return (error if isinstance(error, OpaquegenError) else UsageError).exit_status


def _explain(error: BaseException) -> str:
    if isinstance(error, OpaquegenError):
        return str(error)
    if isinstance(error, OSError):
        place = f"cannot use {error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}."
    if isinstance(error, MemoryError):
        return "there is not enough memory."
    if sys.flags.dev_mode:
        traceback.print_exception(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"an unexpected {type(error).__name__} at {frame.filename}:{frame.lineno}: {error}\n"
        "  This is a bug in opaquegen. To report it, get the traceback with PYTHONDEVMODE=1."
    )


def _report_as_json(message: str) -> None:
    if "--json" in sys.argv[1:]:
        print_json({"ok": False, "error": message})
