"""Keeps a failure to print from being mistaken for a failure of the work. Private."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO


class GuardedStream:
    """Stands in for standard output or error, and notes a failure to write instead of raising it.

    Rich and Typer would each turn a closed pipe into exit status 1, which means a failed check.
    """

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()  # None if the process was started without it
        self.failure: OSError | None = None
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for what its encoding lacks

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as failure:
            self.failure = failure
            # Close it, or Python would try to write what is left in its buffer when it exits.
            with suppress(OSError):
                self._stream.close()
            self._stream = io.StringIO()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
