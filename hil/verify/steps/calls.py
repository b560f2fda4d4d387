"""Makes one call of a public function on the machine, and says how it differs from the oracle."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.calls.memory import Callback
from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.parameters import Arguments, String
from opaquegen.hil.symbolic.callbacks import Refusal, as_function
from opaquegen.hil.symbolic.machine import RETURN, Length, Machine, Replacement
from opaquegen.hil.symbolic.memory import Memory
from opaquegen.hil.symbolic.terms import Integer, from_bytes, split, string, unset
from opaquegen.hil.verify.steps.samples import inputs_of

WORD_MASK = 0xFFFF_FFFF


@dataclass(frozen=True)
class Returned:
    status: Integer  # as an unsigned word
    outputs: Mapping[str, Any]


def call(
    machine: Machine,
    operation: Operation,
    arguments: Arguments,
    misalignment: int,
    contracts: Mapping[int, Replacement],
    compared: Mapping[str, set[int]] | None = None,
) -> Returned:
    """A "state" among the arguments is its bytes, or one byte to fill it with, or else anything.

    `compared` collects, for each string, the constants that the code compares its length with.
    """
    watched = {
        id(arguments[p.name]): compared[p.name]
        for p in inputs_of(operation)
        if compared is not None and isinstance(p, String)
    }
    arena = _Arena(Memory(machine.image), arguments, misalignment, watched)
    passed = {"state": None, **arguments}
    for member in operation.callbacks:  # their descriptions want something with a length
        passed[member.name] = b""
    words = [word for each in operation.parameters for word in each.words(passed, arena)]
    function = machine.image.symbols[operation.function]
    status = machine.call(
        function, arena.with_lengths(words), arena.memory, {**contracts, **arena.callbacks}
    )
    outputs: dict[str, Any] = {}
    for parameter in operation.parameters:
        if parameter.is_output:
            written = arena.memory.load_bytes(*arena.outputs[parameter.name])
            outputs |= parameter.name_outputs(string(written))
    return Returned(status if operation.returns_status else 0, outputs)


def pairs(
    returned: Returned, status: int, expected: Mapping[str, Any]
) -> Iterator[tuple[str, Integer, Integer]]:
    """Each value that must be equal: its name, the code's, and the oracle's."""
    yield "the status", returned.status, status & WORD_MASK
    for name, wanted in expected.items():
        for index, (ours, theirs) in enumerate(zip(returned.outputs[name], wanted, strict=True)):
            yield f"byte {index} of {name}", ours, theirs


class _Arena:
    """An `ArgumentMemory` for the machine. Each buffer has its own addresses and permissions."""

    def __init__(
        self,
        memory: Memory,
        arguments: Arguments,
        misalignment: int,
        watched: Mapping[int, set[int]],
    ) -> None:
        self.memory, self._arguments, self._misalignment = memory, arguments, misalignment
        self.outputs: dict[str, tuple[int, int]] = {}  # the address and size of each
        self.callbacks: dict[int, Replacement] = {}
        self._users: dict[int, Integer] = {}  # the pointer that goes with each callback
        self._watched = watched
        self._strings: dict[int, set[int]] = {}  # the same, by address

    def input(self, data: Any, aligned: bool = False, public: int = 0) -> int:
        address = self.memory.allocate(len(data), data, False, 0 if aligned else self._misalignment)
        if data and id(data) in self._watched:
            self._strings[address] = self._watched[id(data)]
        return address

    def output(self, name: str, size: int, aligned: bool = False) -> int:
        address = self.memory.allocate(size, None, True, 0 if aligned else self._misalignment)
        self.outputs[name] = address, size
        return address

    def state(self, name: str, value: Any, size: int) -> int:
        content = value * size if value is not None and len(value) == 1 else value
        self.outputs[name] = self.memory.allocate(size, content, True), size
        return self.outputs[name][0]

    def structure(self, words: Sequence[Any]) -> int:
        words = self.with_lengths(words)
        for index, word in enumerate(words[:-1]):
            if isinstance(word, int) and word in self._users:
                words[index + 1] = self._users[word]
        return self.memory.allocate_words(words)

    def with_lengths(self, words: Sequence[Any]) -> list[Any]:
        """The same words. Each one that follows the address of a string is now a `Length`."""
        marked = list(words)
        for index, word in enumerate(words[:-1]):
            if isinstance(word, int) and word in self._strings:
                marked[index + 1] = Length(words[index + 1], self._strings[word])
        return marked

    def inline(self, data: Any) -> list[Any]:
        return split(from_bytes(data), 32, len(data) // 4)

    def callback(self, callback: Callback) -> int:
        function = as_function(self._arguments[callback.name])
        if function is None:
            return 0
        address = RETURN + 0x10 * (len(self.callbacks) + 1)
        self._users[address | 1] = user = unset(32)
        self.callbacks[address] = partial(_call_back, callback, function, user)
        return address | 1

    def work_area(self, size: int) -> int:
        return self.memory.allocate(size, None, True)


def _call_back(
    callback: Callback, function: Callable[[Any], Any], user: Integer, machine: Machine
) -> Integer:
    """Act out `fill(user, out, size)` or `run(user, out, in)`."""
    if machine.argument(0) != user:
        raise Unproved(f"it gives the {callback.name} callback the wrong user pointer")
    out, size = machine.pointer(1), callback.writes
    if size is None:
        given = size = machine.argument(2)  # type: ignore[assignment]
        if not isinstance(size, int):
            raise Unproved(f"its input decides how many bytes it asks of {callback.name}")
    else:
        if abs(machine.pointer(2) - out) < size:
            raise Unproved(f"it gives the {callback.name} callback buffers that overlap")
        given = string(machine.memory.load_bytes(machine.pointer(2), size))
    status: Integer = 0
    try:
        result = function(given)
    except Refusal as refusal:
        status = refusal.status
    except OSError:  # as the callbacks of a saved failure fail
        status = WORD_MASK
    failed = not isinstance(status, int) or status != 0
    machine.memory.store_bytes(out, [unset(8) for _ in range(size)] if failed else result)
    return status
