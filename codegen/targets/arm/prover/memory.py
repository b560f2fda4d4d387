"""The memory that a function may touch: its operands, its results and its own frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.symbolic import Symbolic

WORD_BYTES = 4


@dataclass(eq=False)
class Region:
    """Words at some aligned address that the caller chose, by their offset in bytes."""

    name: str
    start: int = 0
    end: int = 0
    writable: bool = False
    content: dict[int, "Item"] = field(default_factory=dict)
    overlaid_by: Sequence["Region"] = ()
    """The results that may be at the same address. A store to one overwrites that word here too."""

    @staticmethod
    def holding(name: str, words: Sequence[Symbolic], overlaid_by: Sequence["Region"]) -> "Region":
        """A read-only operand."""
        content: dict[int, Item] = {WORD_BYTES * i: word for i, word in enumerate(words)}
        return Region(name, 0, WORD_BYTES * len(words), False, content, overlaid_by)


@dataclass(frozen=True)
class Pointer:
    region: Region
    offset: int = 0

    def __add__(self, distance: int) -> "Pointer":
        return Pointer(self.region, self.offset + distance)


Item = Symbolic | Pointer
"""What a register or a word of memory holds. The address of a constant is just a number."""


def load(case: Case, code: Code, address: Item) -> Item:
    if isinstance(address, Symbolic):
        if not address.is_constant or address.low % WORD_BYTES:
            raise Unproved(f"{case.place} loads through something that is no aligned address")
        return Symbolic.of(code.word_at(address.low))
    region, offset = _checked(case, address)
    for result in region.overlaid_by:
        if offset in result.content:
            raise Unproved(
                f"{case.place} reads {region.name} after {result.name}, "
                "which may be the same memory, was written"
            )
    if offset not in region.content:
        return case.unknown(f"the unset word of {region.name} that {case.place} reads")
    return region.content[offset]


def store(case: Case, address: Item, item: Item) -> None:
    if isinstance(address, Symbolic) or not address.region.writable:
        raise Unproved(f"{case.place} stores outside the results and the frame")
    region, offset = _checked(case, address)
    region.content[offset] = item


def _checked(case: Case, address: Pointer) -> tuple[Region, int]:
    region, offset = address.region, address.offset
    if not region.start <= offset < region.end:
        raise Unproved(f"{case.place} reaches outside {region.name}, at offset {offset}")
    if offset % WORD_BYTES:
        raise Unproved(f"{case.place} is not aligned to a word")
    return region, offset
