"""Terminal output that the commands share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.console import Console

from opaquegen.errors import UsageError

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

# Markup is off, so that names and paths from a user's files stay text.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


@contextmanager
def hil_extra() -> Iterator[None]:
    """Turn a failed import of what the `hil` extra installs into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"this command needs the hil extra, whose module {error.name} is missing.\n"
            '  In a clone of opaquegen, run: pip install ".[hil]"'
        ) from error
