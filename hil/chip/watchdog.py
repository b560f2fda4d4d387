"""Stops emulated code that never ends, or that the user interrupts."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread, current_thread, main_thread

_SECONDS_BETWEEN_LOOKS = 0.2


@contextmanager
def watchdog(seconds: float, stop: Callable[[], None]) -> Iterator[Event]:
    """Call `stop` once the block has used `seconds`, and set the event that it was given.

    It counts processor time, so a busy machine is not mistaken for an endless loop.
    """
    finished, expired = Event(), Event()
    limit = time.process_time() + seconds

    def watch() -> None:
        while not finished.wait(_SECONDS_BETWEEN_LOOKS):
            if time.process_time() > limit:
                expired.set()
                stop()

    Thread(target=watch, daemon=True).start()
    try:
        yield expired
    finally:
        finished.set()


@contextmanager
def deferred_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """Make Ctrl-C call `stop`, and take effect after the block. In a callback it could be lost."""
    if current_thread() is not main_thread() or not callable(signal.getsignal(signal.SIGINT)):
        yield
        return
    interrupted = Event()

    def note(*_: object) -> None:
        interrupted.set()
        stop()

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if interrupted.is_set():
            signal.raise_signal(signal.SIGINT)
