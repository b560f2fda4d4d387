"""`opaquegen generate`."""

from pathlib import Path
from typing import Annotated

import typer

from opaquegen import codegen
from opaquegen.codegen.options import PROFILES, RESERVABLE, SCALAR_REDUCTIONS, Options
from opaquegen.codegen.parts import CHOOSABLE
from opaquegen.codegen.targets import TARGETS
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
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART,...",
            help=f"Write just these parts and what they need: {', '.join(CHOOSABLE)}.",
            show_default="all",
        ),
    ] = None,
    reserve: Annotated[
        str | None,
        typer.Option(
            metavar="|".join(RESERVABLE),
            help="Never write this register. For firmware that is built with -ffixed-r9.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a tree of C and assembly, after proving its arithmetic."""
    parts = [name.strip() for names in only or () for name in names.split(",")]
    options = Options(
        target, profile, scalar_reduction, wipe=not no_wipe, only=parts, reserve=reserve
    )
    folder = folder or Path("out", target)
    with err.status("Generating and proving"):
        files = codegen.generate(folder, options)
    if no_wipe:
        err.print("warning: this tree leaves secrets on the stack. Do not ship it.")
    if as_json:
        print_json({"ok": True, "tree": str(folder), "options": options.document, "files": files})
    else:
        say(f"Wrote {len(files)} files to {folder} ({target}, {profile}).")
