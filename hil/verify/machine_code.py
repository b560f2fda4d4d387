"""Gives the prover the instructions of a linked image, so that it proves the bytes that run.

Capstone's text goes straight to the prover's own parser. The decoder in `hil.cores` is left out on
purpose: the prover is a second opinion, and should not share that decoder's mistakes.
"""

from capstone import CS_ARCH_ARM, CS_MODE_MCLASS, CS_MODE_THUMB, Cs

from opaquegen.codegen.proof.code import ParsedInstruction
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.targets import Target
from opaquegen.hil.image import Image

_WORD_BYTES = 4


class MachineCode:
    """Implements the prover's `Code` interface."""

    def __init__(self, image: Image, target: Target) -> None:
        self._image, self._parse = image, target.parse_instruction
        self._disassembler = Cs(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS)
        self._fetched: dict[int, tuple[ParsedInstruction, int]] = {}

    def address_of(self, symbol: str) -> int:
        value = self._image.symbols.get(symbol)
        if value is None or not value & 1:
            raise Unproved(f"the tree has no Thumb function {symbol}")
        return value - 1

    def fetch(self, address: int) -> tuple[ParsedInstruction, int]:
        """The instruction at `address`, and the address of the next one."""
        if address not in self._fetched:
            decoded = self._disassembler.disasm_lite(self._read_only(address), address, 1)
            _, size, mnemonic, operands = next(decoded, (address, 0, "", ""))
            if not size:
                raise Unproved(f"there is no instruction at {self.describe(address)}")
            self._fetched[address] = self._parse(f"{mnemonic} {operands}".strip()), address + size
        return self._fetched[address]

    def word_at(self, address: int) -> int:
        content = self._read_only(address)
        if len(content) < _WORD_BYTES:
            raise Unproved(f"it loads from {address:#x}, which is not read-only data of the tree")
        return int.from_bytes(content, "little")

    def describe(self, address: int) -> str:
        function, offset = self._image.function_at(address)
        return f"{function}+{offset:#x}"

    def _read_only(self, address: int) -> bytes:
        """Up to four bytes. Empty if the memory is writable, as a proof cannot rely on that."""
        for segment in self._image.segments:
            if not segment.writable and 0 <= (start := address - segment.address) < len(
                segment.data
            ):
                return segment.data[start : start + _WORD_BYTES]
        return b""
