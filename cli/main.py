"""The `opaquegen` command. Private."""

import sys
from typing import Annotated, NoReturn

import typer

from opaquegen import __version__
from opaquegen.commands.analyze import analyze
from opaquegen.commands.bench import bench
from opaquegen.commands.generate import generate
from opaquegen.commands.hil import hil
from opaquegen.commands.verify import verify
from opaquegen.display import err, print_json, say
from opaquegen.errors import OpaquegenError, UsageError

_INTERRUPTED = 130  # Typer's exit status after Ctrl-C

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


def main() -> None:
    try:
        app(prog_name="opaquegen")
    except OpaquegenError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        place = f"cannot use {error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}.", UsageError.exit_status)
    except SystemExit as ending:
        # Typer handles Ctrl-C and usage errors itself, but prints nothing for --json.
        if ending.code == _INTERRUPTED:
            _report_as_json("interrupted")
        elif describe := getattr(ending.__context__, "format_message", None):
            _report_as_json(describe())
        raise


def _fail(message: str, status: int) -> NoReturn:
    err.print(f"error: {message}", soft_wrap=True)
    _report_as_json(message)
    sys.exit(status)


def _report_as_json(message: str) -> None:
    if "--json" in sys.argv[1:]:
        print_json({"ok": False, "error": message})
