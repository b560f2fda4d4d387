"""Writes a run's files. Each appears complete or not at all, and links and pipes stay in place."""

import errno
import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile

from opaquegen.errors import UsageError
from opaquegen.folder_lock import locked
from opaquegen.hil.firmware.build import Firmware
from opaquegen.hil.runner.report import Report
from opaquegen.hil.vectors import replay
from opaquegen.signals import uninterrupted

_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2


def _behind_links(path: Path) -> Path:
    with suppress(FileNotFoundError):
        path.stat()  # raises for links that form a loop
    return Path(os.path.realpath(path))


def _is_stream(path: Path) -> bool:
    """Whether it must be written in place: a pipe, a device, or the file that we print to."""
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or _printing_descriptor(path) is not None


def _printing_descriptor(path: Path) -> int | None:
    for descriptor in (_STANDARD_OUTPUT, _STANDARD_ERROR):
        with suppress(OSError):  # it may be closed
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def check_writable(path: Path) -> None:
    """Fail before a long run, not after it, if its report could not be written to `path`."""
    try:
        writable = not path.exists() or (
            os.access(path, os.W_OK) and not path.is_dir() and not path.is_socket()
        )
        if writable and not _is_stream(path):
            folder = next(parent for parent in _behind_links(path).parents if parent.exists())
            TemporaryFile(dir=folder).close()
    except OSError:
        writable = False
    if not writable:
        raise UsageError(f"cannot write {path}. Name a file in a folder that you can write to.")


def write_whole(contents: Mapping[Path, bytes]) -> list[Path]:
    """Write files that belong together. None is replaced unless there is room for all."""
    try:
        streams = [path for path in contents if _is_stream(path)]
        _replace({_behind_links(path): contents[path] for path in contents if path not in streams})
        for path in streams:
            _write_in_place(path, contents[path])
    except OSError as error:
        names = " and ".join(map(str, contents))
        raise UsageError(f"cannot write {names}: {error.strerror}.") from error
    return list(contents)


def _replace(contents: Mapping[Path, bytes]) -> None:
    # Each file is written as a draft, and then renamed. The lock keeps other runs out, so drafts
    # can have the same names every time. That way, a run clears any that a killed run left.
    drafts = {path: path.with_name(f".opaquegen.draft{n}") for n, path in enumerate(contents)}
    with uninterrupted(), ExitStack() as stack:
        for folder in sorted({path.parent for path in contents}):
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(folder))
        for path, draft in drafts.items():
            if path.is_dir():
                raise OSError(errno.EISDIR, f"{path.name} is a folder")
            draft.unlink(missing_ok=True)
            stack.callback(draft.unlink, missing_ok=True)
            with draft.open("xb") as stream:
                stream.write(contents[path])
                stream.flush()
                os.fsync(stream.fileno())
            if path.exists():
                shutil.copymode(path, draft)
        for path, draft in drafts.items():
            draft.replace(path)


def _write_in_place(path: Path, content: bytes) -> None:
    if (printing := _printing_descriptor(path)) is not None:
        descriptor = os.dup(printing)  # shares its position, so later output follows this
    elif path.is_fifo():
        try:
            # Without O_NONBLOCK, opening a pipe that nothing reads would wait for ever.
            descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            problem = "nothing reads that pipe" if error.errno == errno.ENXIO else error.strerror
            raise OSError(error.errno, problem) from error
        os.set_blocking(descriptor, True)
    else:
        descriptor = os.open(path, os.O_WRONLY)
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(content)


def save_firmware(firmware: Firmware, folder: Path) -> list[Path]:
    return write_whole({folder / f.name: f.read_bytes() for f in (firmware.elf, firmware.binary)})


def save_failures(report: Report, folder: Path) -> Path:
    return save_cases(report.seed, report.failures, folder)


def save_cases(seed: int, cases: Sequence[replay.FailedCase], folder: Path) -> Path:
    """The file is named for its content, so that it never replaces another failure."""
    content = replay.to_json(seed, cases).encode()
    name = f"hil-failure-{hashlib.sha256(content).hexdigest()[:8]}.json"
    [path] = write_whole({folder / name: content})
    return path
