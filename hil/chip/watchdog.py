"""Stops emulated code that never ends."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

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
