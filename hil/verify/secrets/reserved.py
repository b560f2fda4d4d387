"""Looks for writes to a register that the platform keeps for itself."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from opaquegen.hil.cores import Core
from opaquegen.hil.cores.thumb.decoder import Undecodable
from opaquegen.hil.cores.thumb.instruction import DecodedInstruction
from opaquegen.hil.verify.secrets.library import Library
from opaquegen.hil.verify.secrets.report import Finding

_STACK_PROTECTOR = "__stack_chk_fail"


def code_of(
    functions: Iterable[str], library: Library, core: Core
) -> dict[int, DecodedInstruction]:
    """The instructions that these public functions can reach, found without running them."""
    starts = (symbol.value & ~1 for name in functions for symbol in library.implementations(name))
    return _reachable(library, core, {}, list(starts))


def writes_to(
    register: str, library: Library, core: Core, followed: Mapping[int, DecodedInstruction]
) -> Iterator[Finding]:
    """One finding for each function that writes it, even if only to restore it.

    `followed` is the code that the secret checks ran. The branches that they never took, as for a
    longer string, are searched too.
    """
    reported = set()
    for _, instruction in sorted(_reachable(library, core, followed).items()):
        access = instruction.access
        if register in instruction.results or (
            access and access.base_step and access.base == register
        ):
            function, place = library.place_of(instruction.address)
            if function not in reported:
                reported.add(function)
                message = (
                    f"`{instruction}` at {place} writes {register}. Generate the tree with "
                    f"--reserve {register}, and compile with -ffixed-{register}"
                )
                yield Finding("register", function, function, message)


def _reachable(
    library: Library,
    core: Core,
    followed: Mapping[int, DecodedInstruction],
    starts: Sequence[int] = (),
) -> dict[int, DecodedInstruction]:
    found, pending = dict(followed), list(starts)
    pending += (at for each in followed.values() for at in _successors(each, library, followed))
    while pending:
        try:
            for instruction in core.decode(library.image.read, pending.pop()):
                if instruction.address in found:
                    break
                found[instruction.address] = instruction
                if instruction.is_branch:
                    pending += _successors(instruction, library, followed)
                    break
        except Undecodable:
            continue  # a trap, or a path that no run can take without faulting
    return found


def _successors(
    instruction: DecodedInstruction, library: Library, followed: Mapping[int, DecodedInstruction]
) -> list[int]:
    """Where a branch can lead, as far as the instruction itself says."""
    image, target = library.image, instruction.target
    goes_on = instruction.is_branch and instruction.is_conditional
    if instruction.is_call and instruction.end not in followed:
        if target is not None and image.function_at(target)[0] == _STACK_PROTECTOR:
            return []  # it belongs to the application, and never returns
        caller = image.function_holding(instruction.address)
        goes_on = caller is None or instruction.end in caller.extent
    return [instruction.end] * goes_on + ([] if target is None else [target])
