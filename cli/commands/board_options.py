"""The options that say how to build a tree and reach a board, which `hil` and `bench` share."""

from pathlib import Path
from typing import Annotated

import typer

Tree = Annotated[
    Path | None,
    typer.Argument(
        help="A generated tree, or an emitted folder, whose Python this runs.",
        show_default="a fresh default one",
    ),
]
Port = Annotated[
    str | None, typer.Option(metavar="URL", help="The board's serial port; else RTT is used.")
]
Baud = Annotated[
    int | None,
    typer.Option(min=1, metavar="RATE", help="For --board external.", show_default="115200"),
]
Probe = Annotated[str | None, typer.Option(metavar="ID", help="Which of several probes to use.")]
NoFlash = Annotated[
    bool, typer.Option("--no-flash", help="Talk to firmware that is already there.")
]
Compiler = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|PATH",
        help="gcc, clang, zig, or the path of a GCC or Clang.",
        show_default="gcc if present, else zig",
    ),
]
Cflags = Annotated[
    list[str] | None,
    typer.Option(metavar="FLAGS", help="Your compiler flags, in quotes. May be repeated."),
]
Level = Annotated[
    str | None,
    typer.Option("-O", "--level", metavar="0|1|2|3|s|g", show_default="2, or s for small"),
]
