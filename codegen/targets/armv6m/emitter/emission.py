"""Writes the instructions of a body whose registers are chosen, with LDM and STM where they pay."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from opaquegen.codegen.targets.arm.registers import SP
from opaquegen.codegen.targets.armv6m.emitter.operations import (
    Area,
    Body,
    Operation,
    Value,
    carry_is_live,
)
from opaquegen.codegen.targets.armv6m.emitter.scheduling import follows
from opaquegen.codegen.targets.armv6m.instructions import (
    WORD_BYTES,
    Instruction,
    Listing,
    branch,
    data,
    transfer,
    transfer_many,
)

_WORTH_AN_ADDITION = 3  # words: with fewer, pointing a register at them costs what LDM saves


def emit(body: Body, registers: Mapping[Value, int]) -> Listing:
    """A heading starts each block of the word program. Loads go with the step that follows them."""
    emitter, listing = _Emitter(body, registers), Listing()
    block = ""
    pending: list[Instruction] = []
    position = 0
    while position < len(body.operations):
        operation = body.operations[position]
        run = emitter.run_at(position)
        if operation.block not in ("", block):
            block = operation.block
            listing.heading(block)
        pending += emitter.instructions(position, run)
        if operation.block or operation.mnemonic == "str":
            listing.emit(*pending)
            pending.clear()
        position += len(run)
    listing.emit(*pending)
    return listing


class _Emitter:
    def __init__(self, body: Body, registers: Mapping[Value, int]) -> None:
        self._operations, self._registers = body.operations, registers
        self._carry_is_live = carry_is_live(body.operations)
        self._moved: dict[Value, int] = defaultdict(int)  # how far each pointer has been moved
        self._needs: dict[Value, list[tuple[int, int]]] = defaultdict(list)
        """For each stay, where it is read and the most that it may have moved by then."""
        for position, operation in enumerate(body.operations):
            for value in operation.sources:
                self._needs[value].append((position, 0))
            if (address := operation.address) and isinstance(address.base, Value):
                self._needs[address.base].append((position, address.offset))

    def _word(self, operation: Operation) -> int:
        return self._registers[operation.target or operation.sources[0]]

    def run_at(self, position: int) -> Sequence[Operation]:
        """The operation there, and those after it that one LDM or STM could also do."""
        run = [self._operations[position]]
        for operation in self._operations[position + 1 : position + 8]:
            if not follows(run[-1], operation) or self._word(run[-1]) >= self._word(operation):
                break
            run.append(operation)
        return run

    def instructions(self, position: int, run: Sequence[Operation]) -> Iterator[Instruction]:
        first = run[0]
        if first.address is None:
            yield from self._compute(first)
        elif isinstance(first.address.base, Area):
            yield from self._in_frame(run, first.address.base, first.address.offset)
        else:
            yield from self._behind(position, run, first.address.base, first.address.offset)

    def _compute(self, operation: Operation) -> Iterator[Instruction]:
        mnemonic = operation.mnemonic
        sources = [self._registers[value] for value in operation.sources]
        operands: list[int | str] = [*sources]
        if mnemonic == "bl":
            yield branch("bl", operation.callee)
            return
        if mnemonic == "return":
            yield from [data("movs", 0, *sources)] if sources != [0] else ()
            return
        if operation.target and not operation.overwrites_source:
            target = self._registers[operation.target]
            operands = [target, target] if mnemonic == "sbcs" else [target, *sources]
        if mnemonic == "muls":
            operands.append(sources[0])
        if operation.immediate is not None:
            operands.append(f"#{operation.immediate}")
        yield data(mnemonic, *operands, comment=operation.comment)

    def _in_frame(self, run: Sequence[Operation], area: Area, offset: int) -> Iterator[Instruction]:
        first, words = run[0], [self._word(operation) for operation in run]
        offset += area.offset
        if first.mnemonic == "address":
            yield data("add", words[0], SP, f"#{offset}")
        elif area.register is not None:
            pair = (words[0], area.register) if first.target else (area.register, words[0])
            yield data("mov", *pair, comment=first.comment)
        elif first.target and len(run) >= _WORTH_AN_ADDITION:
            yield data("add", words[-1], SP, f"#{offset}")
            yield transfer_many("ldm", words[-1], words, _names(run))
        else:
            yield from self._singly(run, SP, offset)

    def _behind(
        self, position: int, run: Sequence[Operation], pointer: Value, offset: int
    ) -> Iterator[Instruction]:
        base, words = self._registers[pointer], [self._word(operation) for operation in run]
        gap, end = offset - self._moved[pointer], offset + WORD_BYTES * len(run)
        later = [most for at, most in self._needs[pointer] if at >= position + len(run)]
        if gap:
            worth_it = len(run) >= _WORTH_AN_ADDITION and not self._carry_is_live[position]
        else:
            worth_it = len(run) > 1 or end in later
        if worth_it and all(most >= end for most in later):
            if gap:
                yield data("adds", base, f"#{gap}")
            yield transfer_many("ldm" if run[0].target else "stm", base, words, _names(run))
            self._moved[pointer] = end
        else:
            yield from self._singly(run, base, gap)

    def _singly(self, run: Sequence[Operation], base: int, offset: int) -> Iterator[Instruction]:
        for index, operation in enumerate(run):
            at = offset + WORD_BYTES * index
            yield transfer(operation.mnemonic, self._word(operation), base, at, operation.comment)


def _names(run: Sequence[Operation]) -> str:
    return ", ".join(operation.comment for operation in run)
