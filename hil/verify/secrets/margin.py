"""Says which interruptions of a call the wipe has room for.

An interrupt pushes registers, and with them secrets, below the stack pointer. If it arrives at the
deepest point of a call, only the wipe's margin reaches them.
"""

from collections.abc import Iterable

from opaquegen.hil.verify.secrets.report import FunctionReport, Interruption

_WIPE_STEP = 16  # wipe depths are rounded up to this, so advice to raise one must be too

# The bytes that each saves, without and with an FPU. FreeRTOS saves the callee-saved registers and
# a few words of its own below the frame that the core pushes.
_SAVED = {"an interrupt": (36, 108), "a FreeRTOS context switch": (80, 208)}


def step_up(lacking: int) -> int:
    """By how much to raise the margin, to wipe this many more bytes."""
    return lacking + -lacking % _WIPE_STEP


def interruptions(
    functions: Iterable[FunctionReport], has_fpu: bool, is_portable: bool = False
) -> tuple[list[Interruption], list[str]]:
    """Each kind of interruption with whether it is covered, and a note that says the same."""
    spares = [each.stack_wiped - each.stack_used for each in functions if each.stack_wiped]
    if not spares:
        return [], []
    spare = min(spares)
    sizes = {what: saved[has_fpu] for what, saved in _SAVED.items()}
    kinds = [Interruption(what, size, size <= spare) for what, size in sizes.items()]
    reach = f"reaches {spare} bytes past" if spare >= 0 else f"stops {-spare} bytes short of"
    unit = "with" if has_fpu else "without"
    lines = [f"The wipe {reach} the deepest point of a call. For code {unit} an FPU, that:"]
    for kind in kinds:
        subject = f"{kind.what} there ({kind.stack_bytes} bytes)"
        if kind.covered:
            lines.append(f"  covers {subject}.")
        else:
            advice = f"raise OG_WIPE_MARGIN by {step_up(kind.stack_bytes - spare)}"
            # A portable tree's margin also holds what some cores add to the frames, so setting it
            # to the size of an interruption could lower it.
            if not is_portable:
                usual = step_up(kind.stack_bytes)
                advice += f"; -DOG_WIPE_MARGIN={usual} is enough in the usual builds"
            lines.append(f"  does not cover {subject}. For that, {advice}.")
    return kinds, ["\n".join(lines)]
