"""Stops emulated code that never ends, or that the user interrupts."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

_SECONDS_BETWEEN_LOOKS = 0.1


def run_watched(cpu: Any, start: int, until: int, seconds: float) -> bool:
    """Run a Unicorn CPU until something stops it, and return True if the time limit did.

    The limit is in processor time, so a busy machine is not mistaken for an endless loop. The CPU
    runs in a second thread. In the calling thread, Ctrl-C would either be delayed until Unicorn
    returned, or be raised inside one of its callbacks and lost there.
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
