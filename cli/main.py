"""The `opaquegen` command. Private."""

import sys

import typer

from opaquegen.commands.analyze import analyze
from opaquegen.commands.bench import bench
from opaquegen.commands.generate import generate
from opaquegen.commands.hil import hil
from opaquegen.commands.verify import verify
from opaquegen.display import err, print_json
from opaquegen.errors import OpaquegenError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(generate)
app.command()(hil)
app.command()(bench)
app.command()(verify)
app.command()(analyze)


@app.callback()
def _describe() -> None:
    """Generate, prove and test OPAQUE password login for microcontrollers."""


def main() -> None:
    try:
        app(prog_name="opaquegen")
    except OpaquegenError as error:
        err.print(f"error: {error}", soft_wrap=True)
        if "--json" in sys.argv[1:]:
            print_json({"ok": False, "error": str(error)})
        sys.exit(error.exit_status)
