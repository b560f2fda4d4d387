"""Keeps chosen 32-bit instructions on word boundaries, where the core fetches them in one access.

After an odd number of 16-bit instructions, every 32-bit one straddles two words. A NOP would mend
that at the price of a cycle. Giving the last 16-bit instruction its 32-bit encoding costs the same
two bytes and no time. Only an addition of pc has no such encoding, and does get a NOP.
"""

from collections.abc import Callable, Iterable

from opaquegen.codegen.targets.arm.listing import Comment, Label
from opaquegen.codegen.targets.arm.registers import PC
from opaquegen.codegen.targets.armv7em.emitter.instructions import NOP, Instruction, Thumb2Listing


def aligned(
    lines: Iterable[Instruction | Label | Comment], must_align: Callable[[Instruction], bool]
) -> Thumb2Listing:
    """The lines of a function that starts on a word boundary, with some instructions widened.

    Afterwards these are on word boundaries: each 32-bit instruction for which `must_align` is
    true, and each label that is marked as aligned.
    """
    result = Thumb2Listing()
    # While the code is off a word boundary: the 16-bit instruction that put it off, and its index.
    culprit: tuple[int, Instruction] | None = None
    for line in lines:
        if isinstance(line, Comment):
            pass
        elif isinstance(line, Instruction) and line.narrow:
            culprit = None if culprit else (len(result.lines), line)
        elif culprit and (line.aligned if isinstance(line, Label) else must_align(line)):
            index, narrow = culprit
            result.lines[index : index + 1] = (
                [narrow, NOP] if PC in narrow.inputs else [narrow.widened()]
            )
            culprit = None
        result.lines.append(line)
    return result


def every_instruction(_: Instruction) -> bool:
    """The `must_align` that leaves no 32-bit instruction straddling two words."""
    return True
