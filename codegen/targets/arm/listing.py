"""The body of an assembly function, as instructions, labels and comments, and its text layout."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

_LINE_WIDTH = 100
_INDENT = "    "
_MNEMONIC_WIDTH, _COMMENT_COLUMN = 8, 38


class PrintableInstruction(Protocol):
    """What a listing needs to know about an instruction in order to print it."""

    @property
    def mnemonic(self) -> str: ...

    @property
    def operands(self) -> tuple[str, ...]: ...

    @property
    def comment(self) -> str: ...


AnyInstruction = TypeVar("AnyInstruction", bound=PrintableInstruction)


@dataclass(frozen=True)
class Label:
    name: str
    aligned: bool = False  # asks the alignment pass to put it on a word boundary


@dataclass(frozen=True)
class Comment:
    """A comment on lines of its own. An empty one prints as a blank line."""

    text: str


class FunctionListing(Generic[AnyInstruction]):
    """The lines between a function's FUNCTION and END macros. `str` gives their text."""

    def __init__(self, lines: Iterable[AnyInstruction | Label | Comment] = ()) -> None:
        self.lines = list(lines)

    @property
    def instructions(self) -> list[AnyInstruction]:
        return [line for line in self.lines if not isinstance(line, Label | Comment)]

    def emit(self, *instructions: AnyInstruction) -> None:
        self.lines += instructions

    def label(self, name: str, *, aligned: bool = False) -> None:
        self.lines.append(Label(name, aligned))

    def comment(self, text: str) -> None:
        self.lines.append(Comment(text))

    def heading(self, text: str) -> None:
        """Start a paragraph with a blank line, unless it is the first, and a comment."""
        if self.lines:
            self.comment("")
        self.comment(text)

    def __str__(self) -> str:
        return "\n".join(self._text_lines())

    def _text_lines(self) -> Iterator[str]:
        for line in self.lines:
            if isinstance(line, Label):
                yield f"{line.name}:"
            elif isinstance(line, Comment):
                yield from comment_lines(line.text, indent=_INDENT) or [""]
            else:
                text = f"{_INDENT}{line.mnemonic:{_MNEMONIC_WIDTH - 1}} {', '.join(line.operands)}"
                yield (
                    f"{text:{_COMMENT_COLUMN - 1}} @ {line.comment}"
                    if line.comment
                    else text.rstrip()
                )


def comment_lines(text: str, label: str = "", indent: str = "") -> list[str]:
    """Wrap text as an assembly comment. Later lines start in the column after the label."""
    first, later = f"{indent}@ {label}", f"{indent}@ {' ' * len(label)}"
    return textwrap.wrap(text, _LINE_WIDTH, initial_indent=first, subsequent_indent=later)
