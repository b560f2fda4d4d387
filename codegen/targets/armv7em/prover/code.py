"""Where instructions and constants come from."""

from typing import Protocol

from opaquegen.codegen.targets.armv7em.prover.syntax import Instruction


class Code(Protocol):
    """Read-only memory with symbols. Each method raises `Unproved` if it has no answer."""

    def address_of(self, symbol: str) -> int:
        """Where a Thumb function starts, without the Thumb bit."""

    def fetch(self, address: int) -> tuple[Instruction, int]:
        """The instruction at an address, and the address of the next."""

    def word_at(self, address: int) -> int:
        """A constant."""

    def describe(self, address: int) -> str:
        """How a reader finds the instruction."""
