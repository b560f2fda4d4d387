"""Reads the prototypes of the public functions from a tree's headers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_COMMENT_OR_DIRECTIVE = re.compile(r"/\*.*?\*/|^[ \t]*#(?:[^\n]*\\\n)*[^\n]*", re.S | re.M)
_PROTOTYPE = re.compile(r"^(\w[\w *]*?) *\b(og_\w+)\(([^;{}]*)\);", re.M)
_ENUM_TYPE = re.compile(r"typedef\s+enum\s*\w*\s*\{[^}]*\}\s*(\w+);")
_PARAMETER = re.compile(r"([\w *]+?) *\b(\w+)(\[[^\]]*\])?")
_WORDS_BY_VALUE = {"int": 1, "unsigned": 1, "size_t": 1, "uint32_t": 1, "og_bytes": 2}


@dataclass(frozen=True)
class Parameter:
    declaration: str
    name: str
    words: int  # of registers or stack, under the Arm procedure call standard


@dataclass(frozen=True)
class Prototype:
    result: str  # "int" or "void"
    name: str
    parameters: tuple[Parameter, ...]

    @property
    def stack_words(self) -> int:
        """How many words of arguments do not fit in r0-r3."""
        return max(0, sum(parameter.words for parameter in self.parameters) - 4)


def read_prototypes(headers: Iterable[str]) -> list[Prototype]:
    """Every `og_` function that these header texts declare, in order."""
    code = _COMMENT_OR_DIRECTIVE.sub("", "\n".join(headers))
    sizes = _WORDS_BY_VALUE | dict.fromkeys(_ENUM_TYPE.findall(code), 1)
    prototypes = []
    for result, name, parameters in _PROTOTYPE.findall(code):
        if result not in ("int", "void"):
            raise ValueError(f"{name} returns {result}; a public function returns int or void")
        declarations = [" ".join(text.split()) for text in parameters.split(",")]
        parsed = (_parameter(name, text, sizes) for text in declarations if text != "void")
        prototypes.append(Prototype(result, name, tuple(parsed)))
    return prototypes


def _parameter(function: str, declaration: str, sizes: dict[str, int]) -> Parameter:
    if match := _PARAMETER.fullmatch(declaration):
        type_name, name, array = match.groups()
        if array or "*" in type_name:
            return Parameter(declaration, name, 1)
        if type_name in sizes:
            return Parameter(declaration, name, sizes[type_name])
    raise ValueError(
        f"cannot tell how `{declaration}` is passed to {function}; "
        f"pass a pointer, or one of {', '.join(sizes)}"
    )
