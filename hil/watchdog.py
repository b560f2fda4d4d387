"""Stops emulated code that never ends, or that the user interrupts."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

_SECONDS_BETWEEN_LOOKS = 0.1


def run_watched(cpu: Any, start: int, until: int, seconds: float) -> bool:
    """Run a Unicorn CPU until something stops it, and say whether that was the time limit.

    The limit is in processor time, so a busy machine is not mistaken for an endless loop. The CPU
    gets a thread of its own: in this one, Ctrl-C would wait for it, or be lost in a callback.
    """
    limit = time.process_time() + seconds
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(cpu.emu_start, start, until)
        try:
            while time.process_time() < limit and not running.done():
                wait([running], _SECONDS_BETWEEN_LOOKS)
            expired = not running.done()
        finally:
            while not running.done():
                cpu.emu_stop()
                wait([running], _SECONDS_BETWEEN_LOOKS)
    running.result()
    return expired
