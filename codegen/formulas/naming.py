"""Recovers the author's names for traced values, by looking at the formula's local variables."""

import functools
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import FrameType

from opaquegen.codegen.formulas.expression import expression
from opaquegen.codegen.formulas.program import NOWHERE, Node, NodeKind, Source
from opaquegen.reference import field, formulas

_HERE = Path(__file__)
PLUMBING = {
    *(str(_HERE.with_name(name)) for name in ("naming.py", "tracer.py", "loop_tracer.py")),
    *(field.__file__, formulas.__file__, functools.__file__),
}
_ENTRY = str(_HERE.with_name("trace.py"))

# Names that C, C++ or the printed code reserve. Python's own keywords need not be listed.
_RESERVED = re.compile(
    "alignas|alignof|asm|auto|bool|case|catch|char|const|constexpr|default|delete|do|double|enum"
    "|explicit|export|extern|false|float|friend|goto|inline|int|linux|long|mutable|namespace|new"
    "|nullptr|operator|private|protected|public|register|restrict|short|signed|sizeof|slot|static"
    "|struct|switch|template|this|throw|true|typedef|typename|typeof|union|unix|unsigned|using"
    "|virtual|void|volatile|xor|bitand|bitor|compl|(and|not|or|xor)_eq|concept|requires|noexcept"
    "|consteval|constinit|decltype|typeid|typeof_unqual|static_assert|thread_local|contract_assert"
    "|(const|dynamic|reinterpret|static)_cast|co_(await|return|yield)"
    # What <stddef.h> and <stdint.h> define, and what compilers do outside their strict modes.
    r"|NULL|offsetof|unreachable|(u?int\w*|r?size|ptrdiff|wchar|wint|char\d+|max_align|nullptr)_t"
    r"|(U?INT(\d*|MAX|PTR)|R?SIZE|PTRDIFF|SIG_ATOMIC|WCHAR|WINT)_\w*|i386|mips|powerpc|sun|WIN(32|64)"
    r"|(count|stage|state|next|encoded)\d+|(fe|og|OG|OPAQUEGEN)_\w*"
)

_CONSTANT = re.compile(r"(?!MINUS_|TWICE_)_*[A-Z][A-Z0-9_]*")  # the printers add those prefixes
_LONGEST_EXPRESSION = 56
_NOUNS = {
    "add": "sum",
    "scale_add": "sum",
    "sub": "difference",
    "mul": "product",
    "sqr": "square",
    "is_zero": "is_zero",
    "parity": "is_negative",
}


def c_characters(name: str) -> str:
    """A Python name in characters that C allows. After a prefix, it is safe in C."""
    return re.sub(r"\W", lambda m: f"u{ord(m[0]):04x}", name.strip("<>"), flags=re.ASCII)


def c_identifier(name: str) -> str:
    """The nearest thing to a Python name that is safe in C."""
    plain = c_characters(name)
    usable = plain[:1].isalpha() and not _RESERVED.fullmatch(plain)
    return plain if usable else f"v_{plain}"


def _values_in(name: str, content: object) -> Iterator[tuple[str, Node]]:
    if isinstance(value := getattr(content, "traced_value", None), Node):
        yield name, value
    elif is_dataclass(content) and not isinstance(content, type):
        # The halves of a number are named after it, as in xx_re. A point's x is just x.
        is_number = hasattr(content, "__mul__") and hasattr(content, "__sub__")
        if is_number and name in ("self", "other", "_"):
            return
        for member in fields(content):
            inner = f"{name}_{member.name}" if is_number else member.name
            yield from _values_in(inner, getattr(content, member.name, None))


def _formula_frames() -> list[FrameType]:
    """The running frames of the formula, innermost first."""
    frames, frame = [], sys._getframe().f_back
    while frame is not None and frame.f_code.co_filename != _ENTRY:
        if frame.f_code.co_filename not in PLUMBING:
            frames.append(frame)
        frame = frame.f_back
    return frames


class Namer:
    def __init__(self, modulus: int) -> None:
        self._modulus = modulus
        self._taken: set[str] = set()
        self._constants: set[str] = set()
        self._frames: list[FrameType] = []

    def unique(self, wanted: str) -> str:
        name = stem = c_identifier(wanted)
        count = 1
        while name in self._taken or name.endswith("_reduced"):  # kept for bounds analysis
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name)
        return name

    def observe(self) -> Source:
        """Name what was assigned since the last operation, and return the current line.

        The frames of the previous operation are searched first, since they may have returned and
        so be missing from the call stack.
        """
        running = _formula_frames()
        for frame in dict.fromkeys([*self._frames, *running]):
            for variable, content in list(frame.f_locals.items()):
                for name, value in _values_in(variable, content):
                    if not value.name and value.inputs and name != "_":
                        value.name = self.unique(name)
        self._frames = running
        if not running:
            return NOWHERE
        return Source(running[0].f_code.co_filename, running[0].f_lineno)

    def name_the_rest(self, steps: Sequence[Node], outputs: Collection[Node]) -> None:
        """Name each comparison, and each value that is used twice or has a long expression."""
        uses = Counter(operand for step in steps for operand in set(step.inputs))
        for step in steps:
            if step.name or (step.kind is NodeKind.ELEMENT and not uses[step]):
                continue
            noun, subject = _NOUNS.get(step.operation, "value"), step.inputs[0].name
            if step.operation in ("is_zero", "parity"):
                step.name = self.unique(f"{subject.replace('.', '_')}_{noun}" if subject else noun)
            elif uses[step] + (step in outputs) > 1 or len(expression(step)) > _LONGEST_EXPRESSION:
                step.name = self.unique(noun)

    def constant_name(self, number: int) -> str:
        """A small constant's value, or else the formula's own name for it."""
        for sign, prefix in ((1, ""), (-1, "-")):
            if (small := sign * number % self._modulus) < 1 << 32:
                return f"{prefix}{small}"
        known = [
            (name, content)
            for frame in self._frames
            for name, content in frame.f_globals.items()
            if _CONSTANT.fullmatch(name) and isinstance(content, int)
        ]
        for factor, prefix in ((1, ""), (-1, "-"), (2, "2*")):
            for name, content in known:
                matches = (factor * content - number) % self._modulus == 0
                if matches and prefix + name not in self._constants:  # two modules may share one
                    self._constants.add(prefix + name)
                    return prefix + name
        return f"{number:#x}"
