"""Reads the files and folders that a user names. Private."""

import errno
import os
from pathlib import Path

from opaquegen.errors import UsageError

KIB, MIB = 1 << 10, 1 << 20


def read_limited(path: Path, limit: int) -> bytes:
    """The content of a file or pipe of at most `limit` bytes, a whole number of KiB.

    A larger one raises `OSError` like any other unreadable file, and `strerror` states the limit.
    """
    with path.open("rb") as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        size = f"{limit // MIB} MiB" if limit % MIB == 0 else f"{limit // KIB} KiB"
        raise OSError(errno.EFBIG, f"it is larger than {size}, which is the limit", str(path))
    return content


def visible_files(folder: Path) -> list[Path]:
    """The files below `folder`, sorted, without hidden ones or those in hidden folders.

    A build that compiles `src/*.c` leaves out the same files, such as macOS's `._og_sha512.c`.
    """
    return sorted(
        path
        for path in folder.rglob("*")
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def as_path(value: object, what: str) -> Path:
    """An argument of a public function as a path. `what` names it in the error."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or "\0" in text:
        raise UsageError(f"give `{what}` as a str or a Path, not {value!r}.")
    return Path(text)
