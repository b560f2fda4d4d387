"""Where a prover gets instructions and constants from: assembly text, or a linked image."""

from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class ParsedInstruction:
    """An instruction as a prover reads it. Each instruction set has its own kinds of argument."""

    text: str
    mnemonic: str
    arguments: tuple[Any, ...]


class Code(Protocol):
    """Read-only memory with symbols. Each method raises `Unproved` if it has no answer."""

    def address_of(self, symbol: str) -> int:
        """Where a function's first instruction is."""

    def fetch(self, address: int) -> tuple[ParsedInstruction, int]:
        """The instruction at an address, and the address of the next."""

    def word_at(self, address: int) -> int:
        """The constant at an address."""

    def describe(self, address: int) -> str:
        """How a reader finds the instruction at an address."""
