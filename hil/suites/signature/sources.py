"""The parameter `const og_source *`, and bytes that are cheap to send for it.

A signature can be longer than a device's memory for arguments. So the longest stretch that repeats
every `PERIOD` bytes is sent once, with a count, and the device's source repeats it.
"""

import re
from dataclasses import dataclass

from opaquegen.hil.calls.memory import ArgumentMemory, Callback
from opaquegen.hil.calls.parameters import (
    REQUIRED,
    Arguments,
    Message,
    String,
    checked_bytes,
    checked_word,
)
from opaquegen.hil.wire.fields import FieldWriter
from opaquegen.reference.errors import ArgumentError, MessageError

PERIOD = 45
"""As in signature_stream.h. It holds a whole number of coefficients of 10, 18 or 20 bits."""

NO_CALLBACK = "no callback"
"""As the argument NAME_fault: the source's `read` is null. A number is the byte that fails."""

_READ = Callback("read", writes=None, stand_in="bench_read")


def repeating(pattern: bytes, size: int) -> bytes:
    """`size` bytes that repeat the first `PERIOD` bytes of the pattern."""
    return (pattern[:PERIOD] * (size // PERIOD + 1))[:size]


def _shortened(data: bytes) -> tuple[bytes, int, int]:
    """The bytes to send, the offset at which their last period is repeated, and how often."""
    later = data[PERIOD:]
    changes = int.from_bytes(later) ^ int.from_bytes(data[: len(later)])
    runs = re.finditer(b"\0{%d,}" % PERIOD, changes.to_bytes(len(later)))
    if (longest := max(runs, key=lambda run: len(run[0]), default=None)) is None:
        return data, 0, 0
    at, repeats = longest.start() + PERIOD, len(longest[0]) // PERIOD
    return data[:at] + data[at + PERIOD * repeats :], at, repeats


@dataclass(frozen=True)
class Source(String):
    """A source of any size. In Python it is its bytes, and a second argument NAME_fault."""

    @property
    def _fault(self) -> str:
        return f"{self.name}_fault"

    def defaults(self) -> dict[str, object]:
        return {self.name: REQUIRED, self._fault: None}

    def check_callback(self, arguments: Arguments) -> None:
        if arguments[self._fault] == NO_CALLBACK and arguments[self.name]:
            raise ArgumentError(f"the {self.name} has no callback")

    def check_reads(self, arguments: Arguments) -> None:
        if self._left_at_failure(arguments):
            raise MessageError(f"the source of the {self.name} fails")

    def _left_at_failure(self, arguments: Arguments) -> int:
        if (fault := arguments[self._fault]) in (None, NO_CALLBACK):
            return 0
        return max(0, len(arguments[self.name]) - checked_word(fault, self._fault))

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        sent, repeat_at, repeats = _shortened(checked_bytes(arguments, self.name))
        has_callback = arguments[self._fault] != NO_CALLBACK
        writer.field(sent)
        for number in (repeat_at, repeats, self._left_at_failure(arguments), has_callback):
            writer.number(number)

    def c_declaration(self) -> str:
        return f"const og_source *{self.name}"

    def c_type(self) -> str:
        return "const og_source *"

    def c_take(self) -> str:
        return "take_source(c)"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        size = len(arguments[self.name])
        sent, repeat_at, repeats = _shortened(arguments[self.name])
        start, failure = memory.input(sent), self._left_at_failure(arguments)
        stream = memory.structure([start, start + repeat_at, repeats, size, failure])
        return [memory.structure([memory.callback(_READ), stream, size])]


@dataclass(frozen=True, kw_only=True)
class SizedSource(Source, Message):
    """A source that is refused unless it has `size` bytes."""
