"""Checks that a user's image was built from a given tree, as far as machine code can show that.

The tree's C comes out differently under each compiler and flag, so it cannot be compared. Its
assembly can, and the marks say whether both came from the same release and options.
"""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace

from opaquegen.hil.cores import Core
from opaquegen.hil.cores.thumb.decoder import Undecodable, decode, possible_long_branches
from opaquegen.hil.image import Image
from opaquegen.hil.verify.objects import AssemblyObject, Export
from opaquegen.hil.verify.secrets import instructions_reached
from opaquegen.hil.verify.secrets.library import Library

_RELOCATED_BYTES = 4
_WITH_TWO_ENCODINGS = {"adds", "subs", "add", "addw", "sub", "subw", "mov", "movw"}

Used = Callable[[], Container[int]]
"""Gives the addresses, in `verify`'s own build, of the code that the image's functions use."""


@dataclass(frozen=True)
class Match:
    marked: bool  # whether the image states its tree's release and options
    differences: list[str]
    identical: list[str]  # the tree's assembly functions that the image has unchanged

    @property
    def ok(self) -> bool:
        return not self.differences


def compare(image: Library, tree: Library, objects: list[AssemblyObject], core: Core) -> Match:
    """`tree` is a build of the whole tree for `core`, and `objects` are those of its assembly."""
    if differences := list(_differences_in_kind(image, tree)):
        return Match(bool(image.marks), differences, [])
    match = compare_assembly(
        image.image, tree.image, objects, lambda: instructions_reached(tree, core, image.entries)
    )
    return replace(match, marked=bool(image.marks))


def compare_assembly(image: Image, own: Image, objects: list[AssemblyObject], used: Used) -> Match:
    """`own` is the build that `verify` made and proved, and `objects` are those of its assembly."""
    differences, identical = [], []
    for each in objects:
        for export in each.exports:
            if export.name not in image.symbols:
                continue
            if _is_identical(export, each, image):
                identical.append(export.name)
            else:
                differences.append(f"its {export.name} is not the one in {each.source}")
    if unnamed := _needed_but_unnamed(image, own, objects, used):
        differences.append(
            f"its public functions need {', '.join(unnamed)}, which it has no symbol for. Check "
            "the image as the linker wrote it, before symbols are stripped or renamed"
        )
    return Match(False, differences, identical)


def _needed_but_unnamed(
    image: Image, own: Image, objects: list[AssemblyObject], used: Used
) -> list[str]:
    """The assembly functions that the image must hold, but that cannot be found to be compared.

    A linker drops unused functions, so a missing symbol is usually harmless. `used` tells when it
    is not.
    """
    names = {export.name for each in objects for export in each.exports}
    absent = sorted(names - image.symbols.keys())
    if not absent:
        return []
    reached, addresses = used(), own.symbols
    return [name for name in absent if name in addresses and addresses[name] & ~1 in reached]


def _differences_in_kind(image: Library, tree: Library) -> Iterator[str]:
    if image.marks != tree.marks:
        found, expected = (", ".join(each.marks) or "nothing" for each in (image, tree))
        yield f"it is marked with {found}, and a build of the tree with {expected}"
    elif (image.is_plain_c, image.wipes_in_assembly) != (tree.is_plain_c, tree.wipes_in_assembly):
        yield "it comes from another target, or from a tree that wipes differently"
    functions = set(image.entries)
    if not image.marks:  # then its private functions are the only sign of its options
        exported = (s for s in image.image.definitions if s.kind == "STT_FUNC" and not s.is_local)
        functions |= {symbol.name for symbol in exported if symbol.name.startswith("og_")}
    if extra := sorted(functions - tree.image.symbols.keys()):
        yield f"it has functions that the tree lacks: {', '.join(extra)}"


def _is_identical(export: Export, owner: AssemblyObject, image: Image) -> bool:
    address = image.symbols[export.name] & ~1
    linked = image.read(address, len(export.code))
    if not has_code_of(export, linked):
        return False
    for branch in possible_long_branches(linked, address):
        callee = export.references.get(branch.address - address)
        if callee in image.symbols and _calls_another(image, branch.target or 0, callee):
            return False
    constants = {owner.constants.get(name) for name in export.references.values()}
    return all(any(data in s.data for s in image.segments) for data in constants if data)


def has_code_of(export: Export, code: bytes) -> bool:
    """Whether `code` has the same instructions, apart from the addresses that a linker fills in."""
    unlinked = bytearray(code)
    for offset in export.references:
        unlinked[offset : offset + _RELOCATED_BYTES] = export.code[offset:][:_RELOCATED_BYTES]
    return unlinked == export.code or list(_meanings(bytes(unlinked))) == list(
        _meanings(export.code)
    )


def _meanings(code: bytes) -> Iterator[object]:
    """Each instruction in one spelling. Some have two encodings, and assemblers choose differently.

    GNU's takes the short form of `subs r0, r0, #1`, and Clang's takes MOVW for `mov r0, #256`.
    """
    offset = 0
    while offset < len(code):
        try:
            instruction = next(decode(lambda at, size: code[at : at + size], offset))
        except Undecodable:
            yield code[offset : offset + 2]
            offset += 2
            continue
        mnemonic, operands = instruction.mnemonic, instruction.operands
        if mnemonic in _WITH_TWO_ENCODINGS and operands[-1].startswith("#"):
            yield instruction.size, mnemonic.removesuffix("w"), operands[0], *operands[-2:]
        else:
            yield code[offset : instruction.end]
        offset = instruction.end


def _calls_another(image: Image, target: int, callee: str) -> bool:
    """Whether a call reaches some other function. A linker's stub for a far call does not count."""
    if target == image.symbols[callee] & ~1:
        return False
    reached = image.function_holding(target)
    return reached is not None and not reached.is_local
