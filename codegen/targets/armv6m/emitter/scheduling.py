"""Moves each load up to that of the word before it, so that one LDM can fetch both.

N words take 2N cycles by LDR, and N + 1 by LDM. A load moves only as far as a register is free.
"""

from opaquegen.codegen.targets.armv6m.emitter.operations import Body, Operation, lifetimes
from opaquegen.codegen.targets.armv6m.instructions import LOW_REGISTERS, WORD_BYTES


def follows(first: Operation, second: Operation) -> bool:
    """Whether both load, or both store, and the second takes the next word."""
    return (
        first.address is not None
        and second.address is not None
        and first.mnemonic == second.mnemonic != "address"
        and first.address.base is second.address.base
        and first.address.offset + WORD_BYTES == second.address.offset
    )


def gather_loads(body: Body) -> None:
    operations = body.operations
    pressure = [0] * len(operations)  # the registers in use after each operation
    for start, end in lifetimes(body).values():
        for position in range(max(start, 0), end):
            pressure[position] += 1
    for position, load in enumerate(operations):
        if load.mnemonic != "ldr":
            continue
        for earlier in reversed(range(position)):
            other = operations[earlier]
            if pressure[earlier] == len(LOW_REGISTERS) or other.callee:
                break
            if other.address == load.address:
                break
            if follows(other, load):
                operations.insert(earlier + 1, operations.pop(position))
                pressure[earlier + 1 : position + 1] = [n + 1 for n in pressure[earlier:position]]
                break
