"""Follows secrets through one call of any function, for its timing alone."""

from collections.abc import Sequence
from pathlib import Path

from opaquegen.errors import UsageError
from opaquegen.hil.cores import Core
from opaquegen.hil.verify.secrets.attributes import choose_core, read_attributes
from opaquegen.hil.verify.secrets.library import open_image
from opaquegen.hil.verify.secrets.memory import SECRET, Stuck, TrackedMemory
from opaquegen.hil.verify.secrets.processor import RETURN, Processor


def _words(arguments: Sequence[bytes | int], memory: TrackedMemory) -> list[int]:
    """All the arguments' area is secret, so a buffer that was given too short hides nothing."""
    words, free = [], memory.arguments.start
    for argument in arguments:
        if isinstance(argument, int):
            words.append(argument & 0xFFFF_FFFF)
        else:
            words.append(free)
            free += len(argument) + 16 & ~7
    if free > memory.arguments.stop:
        raise UsageError(f"the arguments may take at most {len(memory.arguments):,} bytes.")
    memory.update(dict.fromkeys(memory.arguments[::4], SECRET))
    return words


def timing_faults(
    elf: Path, function: str, arguments: Sequence[bytes | int], core: Core | None
) -> list[str]:
    """Each place where a secret affects timing, and why the call could not be followed, if so."""
    image = open_image(elf)
    found = {s.value for s in image.definitions if s.name == function and s.kind == "STT_FUNC"}
    if len(found) != 1:
        raise UsageError(
            f"{elf} has {len(found) or 'no'} functions named {function}. It needs exactly one, "
            "which the compiler has not inlined and the linker has kept."
        )
    processor = Processor(image, choose_core(elf, read_attributes(elf), core, None)[0])

    def place(address: int) -> str:
        return "{}+{:#x}".format(*image.function_at(address))

    stuck = []
    processor.prepare_call(_words(arguments, processor.memory))
    try:
        processor.run(found.pop() & ~1, {RETURN})
    except Stuck as reason:
        stuck.append(f"it cannot be followed past {place(processor.last_block)}: {reason}")
    leaks = [
        f"{what} depends on a secret: `{processor.describe(address)}` at {place(address)}"
        for address, what in processor.leaks.items()
    ]
    return leaks + stuck
