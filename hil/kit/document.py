"""Reads JSON that a user gave, so that every error names the entry and the field.

Letter case makes no difference, in the name of a field or in a value that names something.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opaquegen.errors import UsageError
from opaquegen.reference.exchange import LONGEST_STRING
from opaquegen.user_files import read_limited

LARGEST_FILE = 16 << 20

_HEX = re.compile(r"[0-9a-fA-F]*")  # repeating a group of two would take 64 bytes for each digit
_LONGEST_NAME_SHOWN = 40


class Unsupported(Exception):
    """An entry is for something that the library does not offer. The text says what."""


def quoted(name: str) -> str:
    """A name from the file, made safe to show."""
    return ascii(name[:_LONGEST_NAME_SHOWN])


def read_document(path: Path) -> Node:
    try:
        content = read_limited(path, LARGEST_FILE)
    except OSError as error:
        raise UsageError(f"{error.strerror}.") from None
    try:
        # Given bytes, the parser recognises UTF-8, UTF-16 and UTF-32, with or without a BOM.
        return Node(json.loads(content, object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UsageError(f"it is not JSON. At {place}: {error.msg}.") from None
    except UnicodeDecodeError as error:
        raise UsageError(f"byte {error.start} is not {error.encoding} text.") from None
    except (RecursionError, ValueError):
        raise UsageError("it is nested too deeply, or has a number that is too long.") from None


class _Repeated:
    """Marks a field that is given twice. A JSON parser would silently keep only the last."""


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        members[name.lower()] = _Repeated if name.lower() in members else value
    return members


@dataclass(frozen=True)
class Node:
    """A value, and where in the file it is."""

    value: Any
    entry: str = "the file"
    path: str = ""

    @property
    def place(self) -> str:
        return f"{self.entry}, field {self.path}" if self.path else self.entry

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.place} {problem}.")

    def has(self, name: str) -> bool:
        return isinstance(self.value, dict) and name.lower() in self.value

    def __getitem__(self, name: str) -> Node:
        members = self._of_type(dict, "an object")
        shown = quoted(name)[1:-1]
        child = Node(
            members.get(name.lower()), self.entry, f"{self.path}.{shown}".removeprefix(".")
        )
        if name.lower() not in members:
            raise child.error("is missing")
        if child.value is _Repeated:
            raise child.error("is given twice")
        return child

    def members(self) -> Iterator[tuple[str, Node]]:
        """Their names are in lower case."""
        return ((name, self[name]) for name in self._of_type(dict, "an object"))

    def allow_only(self, *names: str) -> None:
        """Refuse any other field, since a misspelt one would go unchecked."""
        allowed = {name.lower() for name in names}
        for name, member in self.members():
            if name not in allowed:
                raise member.error(f"is unknown. The fields here are: {', '.join(names) or 'none'}")

    def items(self) -> Iterator[Node]:
        values = self._of_type(list, "a list")
        return (Node(value, self.entry, f"{self.path}[{i}]") for i, value in enumerate(values))

    def entries(self) -> Iterator[Node]:
        values = self._of_type(list, "a list of entries")
        return (Node(value, f"entry {i}") for i, value in enumerate(values))

    def choice(self, names: Collection[str]) -> str:
        """The one of `names` that this string spells."""
        given = self.text()
        for name in names:
            if name.lower() == given.lower():
                return name
        raise self.error(f"must be one of {', '.join(names)}, not {quoted(given)}")

    def text(self) -> str:
        return str(self._of_type(str, "a string"))

    def number(self) -> int:
        return int(self._of_type(int, "a whole number"))

    def hex(self, size: int | None = None, limit: int = LONGEST_STRING) -> bytes:
        digits = self._of_type(str, "a string of hex digits")
        if len(digits) > 2 * limit:
            raise self.error(f"is over the limit of {limit:,} bytes")
        if len(digits) % 2 or not _HEX.fullmatch(digits):
            raise self.error("must be hex digits, two for each byte")
        if size not in (None, len(digits) // 2):
            raise self.error(f"must have {size} bytes, not {len(digits) // 2}")
        return bytes.fromhex(digits)

    def _of_type(self, kind: type, description: str) -> Any:
        if type(self.value) is not kind:
            raise self.error(f"must be {description}")
        return self.value
