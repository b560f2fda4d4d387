"""Lets one run at a time change a folder. Private."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

LOCK_FILE = ".opaquegen.lock"
_PATIENCE_SECONDS = 30  # a run holds the lock only while it writes, which takes milliseconds


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for the folder's lock. The system releases it if its holder is killed."""
    lock = FileLock(folder / LOCK_FILE)
    try:
        lock.acquire(_PATIENCE_SECONDS)
    except Timeout:
        raise OSError(errno.EBUSY, "another run of opaquegen is still writing there") from None
    try:
        yield
    finally:
        # Remove the file while it is still locked: a waiting run notices, and locks a new one.
        # Windows refuses that, and there filelock removes it.
        with suppress(OSError):
            (folder / LOCK_FILE).unlink()
        lock.release()
