"""Speeds up secret tracking by recording what a stretch of code did, and replaying that later.

All secrets are represented by the same value, so two field multiplications with the same pointers
have identical inputs and identical effects. Replaying them cuts the time to check a login from
about ten seconds to one.
"""

from collections.abc import Callable, Collection
from operator import itemgetter
from typing import Any, NamedTuple

from opaquegen.hil.verify.secrets.memory import TrackedMemory


class _RecordingMemory(TrackedMemory):
    """Stands in for the real memory while code is recorded. It keeps the writes and logs reads."""

    def __init__(self, beneath: TrackedMemory) -> None:
        super().__init__([])  # it leaves the image to `beneath`
        self._beneath = beneath
        # An itemgetter needs at least one key.
        self.read = {beneath.stack.start: beneath[beneath.stack.start]}

    def __missing__(self, address: int) -> int:
        self.read[address] = self._beneath[address]
        return self.read[address]


class _Recording(NamedTuple):
    """One run of the code. It can be replayed while memory still holds what that run read."""

    read_words: Callable[[dict[int, int]], object]  # fetches the words at the addresses it read
    words_read: object  # what those words were
    words_written: dict[int, int]
    registers_written: dict[str, int]


def summarised(
    code: Callable[[], None],
    registers: dict[str, Any],
    inputs: Collection[str],
    outputs: Collection[str],
) -> Callable[[], None]:
    """A function with the same effect as `code`, which is quicker when its inputs repeat.

    `code` must not branch. The only registers that it may read are `inputs` and SP, and the only
    ones that it may write are `outputs`.
    """
    memory, read_inputs = registers["memory"], itemgetter("sp", *inputs)
    effects: dict[object, _Recording] = {}

    def record() -> _Recording:
        registers["memory"] = recorder = _RecordingMemory(memory)
        try:
            code()
        finally:
            registers["memory"] = memory
        read_words = itemgetter(*recorder.read)
        results = {name: registers[name] for name in outputs}
        return _Recording(read_words, read_words(recorder.read), dict(recorder), results)

    def run() -> None:
        key = read_inputs(registers)
        effect = effects.get(key)
        if effect is None or effect.read_words(memory) != effect.words_read:
            effect = effects[key] = record()
        memory.update(effect.words_written)
        registers.update(effect.registers_written)

    return run
