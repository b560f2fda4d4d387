"""Replays the effect of a long stretch of code that has met the same inputs before.

All secrets look alike here, so a field multiplication sees only a few different inputs: its
pointers. Replaying it is what makes checking a login take a second rather than ten.
"""

from collections.abc import Callable, Collection
from operator import itemgetter
from typing import Any, NamedTuple

from opaquegen.hil.verify.secrets.memory import STACK, Memory


class _Recorder(Memory):
    """Holds what is written, and notes what had to be read from the memory beneath."""

    def __init__(self, beneath: Memory) -> None:
        super().__init__(beneath.segments)
        self._beneath = beneath
        self.read = {STACK.start: beneath[STACK.start]}  # an itemgetter needs at least one key

    def __missing__(self, address: int) -> int:
        self.read[address] = self._beneath[address]
        return self.read[address]


class _Effect(NamedTuple):
    read_words: Callable[[dict[int, int]], object]
    words_read: object
    words_written: dict[int, int]
    registers_written: dict[str, int]


def summarised(
    code: Callable[[], None],
    registers: dict[str, Any],
    inputs: Collection[str],
    outputs: Collection[str],
) -> Callable[[], None]:
    """`code`, which does not branch, reads only `inputs` and memory, and sets `outputs`."""
    memory, read_inputs = registers["memory"], itemgetter("sp", *inputs)
    effects: dict[object, _Effect] = {}

    def record() -> _Effect:
        registers["memory"] = recorder = _Recorder(memory)
        try:
            code()
        finally:
            registers["memory"] = memory
        read_words = itemgetter(*recorder.read)
        results = {name: registers[name] for name in outputs}
        return _Effect(read_words, read_words(recorder.read), dict(recorder), results)

    def run() -> None:
        key = read_inputs(registers)
        effect = effects.get(key)
        if effect is None or effect.read_words(memory) != effect.words_read:
            effect = effects[key] = record()
        memory.update(effect.words_written)
        registers.update(effect.registers_written)

    return run
