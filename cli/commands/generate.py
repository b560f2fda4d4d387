"""`opaquegen generate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from opaquegen import codegen
from opaquegen.codegen.options import PROFILES, SCALAR_REDUCTIONS, TARGETS, Options
from opaquegen.display import JsonFlag, err, print_json, say


def generate(
    folder: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Where to write.", show_default="out/TARGET"),
    ] = None,
    target: Annotated[str, typer.Option(metavar="|".join(TARGETS))] = Options.target,
    profile: Annotated[str, typer.Option(metavar="|".join(PROFILES))] = Options.profile,
    scalar_reduction: Annotated[
        str, typer.Option(metavar="|".join(SCALAR_REDUCTIONS))
    ] = Options.scalar_reduction,
    no_wipe: Annotated[
        bool, typer.Option("--no-wipe", help="Leave secrets on the stack. For measuring only.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a tree of C and assembly, after proving its arithmetic."""
    options = Options(target, profile, scalar_reduction, wipe=not no_wipe)
    folder = folder or Path("out", target)
    with err.status("Generating and proving"):
        files = codegen.generate(folder, options)
    if no_wipe:
        err.print("warning: this tree leaves secrets on the stack. Do not ship it.")
    if as_json:
        print_json({"ok": True, "tree": str(folder), "options": asdict(options), "files": files})
    else:
        say(f"Wrote {len(files)} files to {folder} ({target}, {profile}).")
