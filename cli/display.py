"""Terminal output that the commands share."""

import json
from typing import Annotated

import typer
from rich.console import Console

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

# Markup is off, so that names and paths from a user's files stay text.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def say(text: str) -> None:
    """Print a message without breaking its lines, so that paths and digests can be copied."""
    out.print(text, soft_wrap=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))
