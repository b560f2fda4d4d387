"""Assembly text as `Code`, for proofs at generation, where there is no assembler."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from opaquegen.codegen.proof.code import ParsedInstruction
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.targets.arm.prover.memory import WORD_BYTES
from opaquegen.codegen.targets.arm.prover.syntax import parse
from opaquegen.codegen.words.contract import WORD_MASK

_COMMENT = re.compile(r'/\*.*?\*/|@[^\n]*|^#include "og_assembly.h"', re.DOTALL | re.MULTILINE)
_LABEL = re.compile(r"([\w.]+):(.*)")
_BRANCH = re.compile(r"(b|bl|beq|bne)(?:\.[nw])? (.+)")
_LITERAL = re.compile(r"ldr(?:\.[nw])? (\w+), (=?)([^[].*)")
_HALF_ADDRESS = re.compile(r":(lower|upper)16:([\w.]+|\(.*\))")
_DISTANCE = re.compile(r"\(([\w.]+) - \(\. \+ (\d+)\)\)")
_HARMLESS = re.compile(r"\.(balign \d+|p2align \d+|ltorg|cfi_\w+ [-\w, ]+)")
_START = 0x0800_0000


@dataclass(frozen=True)
class _Line:
    text: str
    function: str
    labels: dict[str, list[int]]  # those of its file
    is_data: bool = False


class AssemblyText:
    """Lays out sources with one word for each instruction or constant, and resolves labels."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._lines: dict[int, _Line] = {}
        self._functions: dict[str, int] = {}
        self._unknown_directives: dict[str, list[str]] = {}  # by function, those of its file
        self._end = _START
        for source in sources:
            self._add(source)

    def address_of(self, symbol: str) -> int:
        if unknown := self._unknown_directives.get(symbol):
            raise Unproved(f"the checker does not know `{unknown[0]}`")
        if symbol not in self._functions:
            raise Unproved(f"there is no function {symbol}")
        return self._functions[symbol]

    def fetch(self, address: int) -> tuple[ParsedInstruction, int]:
        line = self._lines.get(address)
        if line is None or line.is_data:
            raise Unproved("it runs past its last instruction")
        text = line.text
        if branch := _BRANCH.fullmatch(text):
            text = f"{branch[1]} #{self._evaluate(branch[2], address):#x}"
        elif literal := _LITERAL.fullmatch(text):
            value = self._evaluate(literal[3], address)
            text = f"mov {literal[1]}, #{value if literal[2] else self.word_at(value):#x}"
        elif half := _HALF_ADDRESS.search(text):
            upper, lower = divmod(self._evaluate(half[2], address), 1 << 16)
            text = text.replace(half[0], hex(upper if half[1] == "upper" else lower))
        return parse(text), address + WORD_BYTES

    def word_at(self, address: int) -> int:
        line = self._lines.get(address)
        if line is None or not line.is_data:
            raise Unproved("it loads from outside its constants")
        return self._evaluate(line.text, address) & WORD_MASK

    def describe(self, address: int) -> str:
        function = self._lines[address].function
        position = (address - self.address_of(function)) // WORD_BYTES + 1
        return f"instruction {position} of {function}"

    def _add(self, source: str) -> None:
        function = ""
        labels: dict[str, list[int]] = {}
        unknown: list[str] = []
        for line in _COMMENT.sub("", source).splitlines():
            text = " ".join(line.split())
            if label := _LABEL.fullmatch(text):
                labels.setdefault(label[1], []).append(self._end)
                text = label[2].strip()
            keyword, _, rest = text.partition(" ")
            if keyword == "FUNCTION":
                function = rest
                self._functions[function] = self._end
                self._unknown_directives[function] = unknown
            elif keyword == "END" or re.fullmatch(r'\.section \.rodata[\w.]*, "a"', text):
                self._end += WORD_BYTES  # leave a gap: the linker decides what comes next
            elif keyword == ".word":
                for item in rest.split(","):
                    self._append(_Line(item.strip(), function, labels, is_data=True))
            elif text.startswith((".", "#")):
                if not _HARMLESS.fullmatch(text):  # any other may add, hide or change instructions
                    unknown.append(text)
            elif text:
                self._append(_Line(text, function, labels))

    def _append(self, line: _Line) -> None:
        self._lines[self._end] = line
        self._end += WORD_BYTES

    def _evaluate(self, expression: str, here: int) -> int:
        labels = self._lines[here].labels
        if distance := _DISTANCE.fullmatch(expression):
            return self._evaluate(distance[1], here) - (here + int(distance[2])) & WORD_MASK
        if re.fullmatch(r"\d+b", expression):
            return max((at for at in labels.get(expression[:-1], []) if at <= here), default=0)
        if re.fullmatch(r"-?(0x[\da-fA-F]+|0|[1-9]\d*)", expression):
            return int(expression, 0)
        return labels[expression][0] if expression in labels else self.address_of(expression)
