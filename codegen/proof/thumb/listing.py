"""Assembly text as `Code`, for proofs at generation, where there is no assembler."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.thumb.memory import WORD_BYTES
from opaquegen.codegen.proof.thumb.syntax import Instruction, parse
from opaquegen.codegen.words.contract import WORD_MASK

_COMMENT = re.compile(r"/\*.*?\*/|@[^\n]*|^#[^\n]*", re.DOTALL | re.MULTILINE)
_LABEL = re.compile(r"([\w.]+):(.*)|(?:FUNCTION|CONSTANT) (\w+)")
_LOCAL_LABEL = re.compile(r"(\d+)([bf])")
_BRANCH = re.compile(r"(b|bl|beq|bne)(?:\.[nw])? (.+)")
_ADDRESS_LOAD = re.compile(r"(?:ldr|adr)(?:\.[nw])? (\w+), (=?)([^[].*)")
_START = 0x0800_0000


@dataclass(frozen=True)
class _Line:
    text: str
    function: str
    is_data: bool = False


class Listing:
    """Lays out sources with one word for each instruction or constant, and resolves labels."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._lines: dict[int, _Line] = {}
        self._labels: dict[str, list[int]] = {}
        self._function = ""
        self._end = _START
        for source in sources:
            for line in _COMMENT.sub("", source).splitlines():
                self._add(" ".join(line.split()))

    def define(self, symbol: str, words: Iterable[int]) -> None:
        """Add a constant that another file holds."""
        self._add(f"{symbol}: .word {', '.join(map(str, words))}")

    def address_of(self, symbol: str) -> int:
        if len(addresses := self._labels.get(symbol, [])) != 1:
            raise Unproved(f"{symbol} is defined {len(addresses)} times")
        return addresses[0]

    def fetch(self, address: int) -> tuple[Instruction, int]:
        line = self._lines.get(address)
        if line is None or line.is_data:
            raise Unproved("it runs past its last instruction")
        text = line.text
        if branch := _BRANCH.fullmatch(text):
            text = f"{branch[1]} #{self._evaluate(branch[2], address):#x}"
        elif load := _ADDRESS_LOAD.fullmatch(text):
            value = self._evaluate(load[3], address)
            from_label = text.startswith("ldr") and not load[2]
            text = f"mov {load[1]}, #{self.word_at(value) if from_label else value:#x}"
        return parse(text), address + WORD_BYTES

    def word_at(self, address: int) -> int:
        line = self._lines.get(address)
        if line is None or not line.is_data:
            raise Unproved("it loads from outside its constants")
        return self._evaluate(line.text, address) & WORD_MASK

    def describe(self, address: int) -> str:
        function = self._lines[address].function
        return (
            f"instruction {(address - self.address_of(function)) // WORD_BYTES + 1} of {function}"
        )

    def _add(self, text: str) -> None:
        if label := _LABEL.fullmatch(text):
            self._function = label[3] or self._function
            self._labels.setdefault(label[1] or label[3], []).append(self._end)
            self._add((label[2] or "").strip())
        elif text.startswith(".word "):
            for item in text.removeprefix(".word ").split(","):
                self._append(_Line(item.strip(), self._function, is_data=True))
        elif text.startswith("END "):
            self._end += WORD_BYTES
        elif text and not text.startswith("."):
            self._append(_Line(text, self._function))

    def _append(self, line: _Line) -> None:
        self._lines[self._end] = line
        self._end += WORD_BYTES

    def _evaluate(self, expression: str, here: int) -> int:
        return sum(self._term(term.strip(), here) for term in expression.split("+"))

    def _term(self, term: str, here: int) -> int:
        if local := _LOCAL_LABEL.fullmatch(term):
            addresses = self._labels.get(local[1], [])
            if local[2] == "b":
                return max((address for address in addresses if address <= here), default=0)
            return min((address for address in addresses if address > here), default=0)
        try:
            return int(term, 0)
        except ValueError:
            return self.address_of(term)
