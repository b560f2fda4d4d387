"""Lets a run clean up when it is told to stop. Private."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# Ctrl-C, a time limit in CI, and a terminal that was closed. Windows lacks the last.
_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_REPEAT_SECONDS = 2


class Stopped(KeyboardInterrupt):
    """A signal asked the process to stop. Whatever handles Ctrl-C handles this too."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.exit_status = 128 + number


@contextmanager
def _handling(numbers: Iterable[int], handler: Callable[[int, object], None]) -> Iterator[None]:
    """Python runs handlers in the main thread, and lets no other thread set them."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Raise `Stopped` on a signal that would otherwise end the process with no clean-up.

    A signal that is ignored, as under `nohup`, or that a caller already handles, is left alone.
    """
    ignore_until = time.monotonic()

    def stop(number: int, _frame: object) -> None:
        nonlocal ignore_until
        # Shells and `timeout` often signal twice, and the repeat must not cut the clean-up short.
        if time.monotonic() >= ignore_until:
            ignore_until = time.monotonic() + _REPEAT_SECONDS
            raise Stopped(number)

    defaults = (signal.SIG_DFL, signal.default_int_handler)
    with _handling([number for number in _STOPS if signal.getsignal(number) in defaults], stop):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back the signals that stop a process until the block, which must be short, has ended."""
    arrived: list[int] = []
    # None stands for a handler that was set outside Python, and so could not be put back.
    numbers = [number for number in _STOPS if signal.getsignal(number) is not None]
    try:
        with _handling(numbers, lambda number, _frame: arrived.append(number)):
            yield
    finally:
        for number in arrived:
            signal.raise_signal(number)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. A signal cannot leave it half removed."""
    folder = TemporaryDirectory(prefix="opaquegen-", ignore_cleanup_errors=True)
    try:
        yield Path(folder.name)
    finally:
        with uninterrupted():
            folder.cleanup()
