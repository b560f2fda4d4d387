"""Decides where spilled words wait, and lays out the frame.

Arithmetic cannot use the high registers, but a move to or from one takes a cycle where the stack
takes two. So they go to the spilled words that are moved most often for the time that they wait.
"""

from collections import defaultdict
from collections.abc import Sequence

from opaquegen.codegen.targets.armv6m.emitter.operations import Area, Body
from opaquegen.codegen.targets.armv6m.instructions import WORD_BYTES


def lay_out(body: Body, high_registers: Sequence[int]) -> int:
    """Give every area a register or an offset, and return the size of the frame in bytes."""
    accesses: dict[Area, list[int]] = defaultdict(list)
    for position, operation in enumerate(body.operations):
        for address in operation.addresses:
            if isinstance(address.base, Area):
                accesses[address.base].append(position)
    spans = {area: range(at[0], at[-1] + 1) for area, at in accesses.items()}

    room = [0 if operation.callee else len(high_registers) for operation in body.operations]
    in_registers = set()
    for area in sorted(spans, key=lambda area: len(spans[area]) / len(accesses[area])):
        if area.is_spill and all(room[position] for position in spans[area]):
            in_registers.add(area)
            for position in spans[area]:
                room[position] -= 1

    free_from: dict[int, int] = defaultdict(int)  # by register
    slots: list[int] = []  # the same for each word of the frame
    for area, span in spans.items():
        area.register = None
        if area in in_registers:
            area.register = next(r for r in high_registers if free_from[r] <= span.start)
            free_from[area.register] = span.stop
            continue
        first = next(
            start
            for start in range(len(slots) + 1)
            if all(free <= span.start for free in slots[start : start + area.words])
        )
        slots[first : first + area.words] = [span.stop] * area.words
        area.offset = WORD_BYTES * first
    return WORD_BYTES * len(slots)
