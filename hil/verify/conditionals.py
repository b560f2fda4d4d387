"""Finds what could make an assembly file give other instructions in another build.

A proof reads the bytes of one build. It holds for the user's build only if the source leaves the
assembler no choice. So this looks, in a file and in all that it includes, for conditionals, for
the compiler's predefined macros, and for anything that could hide either.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

_SPLICE = r"(?:\\|\?\?/)[ \t]*\n"  # continues a line, even in the middle of a word
# One line as the preprocessor sees it. A splice or a /* comment */ carries it past a line break,
# and a comment cannot start inside quotes.
_LINE = re.compile(
    rf"""(?:{_SPLICE} | //(?:{_SPLICE}|.)* | /\*[\s\S]*?\*/ | (["'])(?:\\.|(?!\1).)*\1? | .)*\n""",
    re.VERBOSE,
)
_COMMENT_OR_QUOTE = re.compile(r"""//.*|/\*[\s\S]*?\*/|((["'])(?:\\.|(?!\2).)*\2?)""")
_DIRECTIVE = re.compile(r"(?:#|%:|\?\?=) ?(\w*) ?(.*)")  # C has three ways to spell #
_ASSEMBLER_COMMENT = re.compile(r'("(?:\\.|[^"])*")|(?<!\\)@.*')

_OPENING, _CONTINUING = ("if", "ifdef", "ifndef"), ("elif", "elifdef", "elifndef")
_EMITS_NOTHING = {*_OPENING, *_CONTINUING, "else", "endif", "error", "warning"}
_CONSTANT = re.compile(r"[\d\s()!<>=&|+*-]+")
_INCLUDE_GUARD = re.compile(r"[A-Z]\w*_(H|INC)_?")
_HAZARDS = {
    # .if, .ifdef, .elseif and the like, except `.if` of a number, and a label of such a name
    r"(?i)(?<![\w.])\.(?:else)?if(?! [\d ]+(?:;|$))\w*\b(?!:)": "is a conditional",
    r"(?i)(?<![\w.])\.(?:include|incbin)\b": "reads a file that the build's search path chooses",
    # C reserves the names that start with __, or with _ and a capital, for the compiler
    r"(?<![\w.$\\])_[_A-Z]\w*|\.gasversion\.": "uses a name that the compiler defines",
    # ways to build a directive from pieces, such as `.i\suffix` in a macro
    r"(?i)##|%:%:|(?<![\w.])\.(?:i|if\w*|in\w*|e|el\w*)?\\|\.altmacro": "could hide a conditional",
}


@dataclass(frozen=True)
class Dependence:
    """A line through which the build can change what is assembled."""

    path: str
    line: int
    text: str
    reason: str
    function: str | None  # the one that the line is in

    def __str__(self) -> str:
        inside = f", in {self.function}" if self.function else ""
        return f"`{self.text}` ({self.path}:{self.line}{inside}) {self.reason}"


@dataclass
class Reading:
    """What one assembly file and its includes were found to hold."""

    files: set[str] = field(default_factory=set)
    dependences: list[Dependence] = field(default_factory=list)


class _Line(NamedTuple):
    """A line as the preprocessor sees it: joined, without comments, and with single spaces."""

    number: int
    text: str
    directive: str | None
    argument: str


def read_source(tree: Path, path: str, prelude: Mapping[str, str]) -> Reading:
    """Scan the file at `path` in a tree, with the files that it includes.

    `prelude` is the generator's own text of the headers for assembly. Its conditionals set only
    properties of the object file, and are allowed in those headers.
    """
    reading, pending = Reading(), [path]
    while pending:
        if (path := pending.pop()) in reading.files:
            continue
        reading.files.add(path)
        lines = _lines((tree / path).read_text(encoding="utf-8-sig", errors="replace"))
        function = None
        for line in _without_harmless_groups(lines, _lines(prelude.get(path, ""))):
            if bracket := re.match(r"FUNCTION (\w+)|END\b", line.text):
                function = bracket[1]
            if line.directive == "include" and (header := _included(tree, path, line.argument)):
                pending.append(header)
            elif reason := _hazard(line):
                found = Dependence(path, line.number, line.text, reason, function)
                reading.dependences.append(found)
    return reading


def conditions_around_edits(original: str, edited: str) -> set[str]:
    """The `#if` and `#elif` lines of a C file that decide whether an edit to it is compiled."""
    lines = _lines(edited)
    in_force = list(_conditions_in_force(lines))
    texts = [line.text for line in _lines(original)], [line.text for line in lines]
    found: set[str] = set()
    for change, _, _, start, end in SequenceMatcher(None, *texts, autojunk=False).get_opcodes():
        if change == "delete":  # the gap is under the same conditions as the line before it
            start = max(start - 1, 0)
        if change != "equal":
            found.update(*in_force[start:end])
    return found


def _conditions_in_force(lines: list[_Line]) -> Iterator[set[str]]:
    """For each line, the conditions of the `#if` groups that are open just after it."""
    groups: list[list[_Line]] = []
    guard = lines[0] if _has_include_guard(lines) else None
    for line in lines:
        if line.directive in _OPENING:
            groups.append([line])
        elif groups and line.directive in _CONTINUING:
            groups[-1].append(line)
        elif groups and line.directive == "endif":
            groups.pop()
        conditions = (each for group in groups for each in group if each != guard)
        yield {each.text for each in conditions if _is_variable_condition(each)}


def _lines(source: str) -> list[_Line]:
    lines, number = [], 1
    for match in _LINE.finditer(source + "\n"):
        joined = re.sub(_SPLICE, "", match[0])
        text = " ".join(_COMMENT_OR_QUOTE.sub(lambda found: found[1] or " ", joined).split())
        if directive := _DIRECTIVE.fullmatch(text):
            lines.append(_Line(number, text, directive[1], directive[2]))
        elif text := _ASSEMBLER_COMMENT.sub(lambda found: found[1] or "", text).strip():
            lines.append(_Line(number, text, None, ""))
        number += match[0].count("\n")
    return lines


def _without_harmless_groups(lines: list[_Line], generated: list[_Line]) -> Iterator[_Line]:
    """Leave out an include guard, the generator's groups, and those that only stop a build."""
    allowed = [[line.text for line in _group(generated, at)] for at in range(len(generated))]
    at = 1 if _has_include_guard(lines) else 0
    while at < len(lines):
        group = _group(lines, at)
        only_errors = all(line.directive in _EMITS_NOTHING for line in group)
        if group and (only_errors or [line.text for line in group] in allowed):
            at += len(group)
        else:
            yield lines[at]
            at += 1


def _group(lines: list[_Line], start: int) -> list[_Line]:
    """The lines from the `#if` at `start` to its `#endif`. Empty if there is no `#if` there."""
    depth = 0
    for end in range(start, len(lines)):
        depth += (lines[end].directive in _OPENING) - (lines[end].directive == "endif")
        if depth <= 0:
            return lines[start : end + 1] if end > start else []
    return []


def _has_include_guard(lines: list[_Line]) -> bool:
    match lines:
        case [(_, _, "ifndef", name), (_, _, "define", defined), *_] if name == defined:
            return bool(_INCLUDE_GUARD.fullmatch(name)) and _group(lines, 0) == lines
    return False


def _included(tree: Path, path: str, argument: str) -> str | None:
    """The file that `#include "NAME"` finds beside `path`, where no search path can replace it."""
    if name := re.fullmatch(r'"([^"]+)"', argument):
        header = ((tree / path).parent / name[1]).resolve()
        if header.is_file() and header.is_relative_to(tree.resolve()):
            return header.relative_to(tree.resolve()).as_posix()
    return None


def _is_variable_condition(line: _Line) -> bool:
    return line.directive in (*_OPENING, *_CONTINUING) and not _CONSTANT.fullmatch(line.argument)


def _hazard(line: _Line) -> str | None:
    if _is_variable_condition(line):
        return "is a conditional"
    if line.directive in ("include", "include_next", "import", "embed"):
        return "reads a file that is not beside it in the tree"
    if line.directive not in (None, "define"):
        return None
    unquoted = re.sub(r'"[^"]*"', '""', line.text)
    return next((why for pattern, why in _HAZARDS.items() if re.search(pattern, unquoted)), None)
