"""Writes a run's files. Each appears complete or not at all."""

import hashlib
import os
from pathlib import Path
from tempfile import TemporaryFile

from opaquegen.errors import UsageError
from opaquegen.hil.firmware.build import Firmware
from opaquegen.hil.runner.report import Report
from opaquegen.hil.vectors import replay


def check_writable(path: Path) -> None:
    """Fail before a long run, not after it, if its report could not be written to `path`."""
    try:
        writable = path.is_file() or not path.exists()
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        TemporaryFile(dir=folder).close()
    except (OSError, StopIteration):
        writable = False
    if not writable:
        raise UsageError(f"cannot write {path}. Name a file in a folder that you can write to.")


def write_whole(path: Path, content: bytes) -> Path:
    draft = path.with_name(f".opaquegen-{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}.") from error
    return path


def save_firmware(firmware: Firmware, folder: Path) -> list[Path]:
    return [write_whole(folder / f.name, f.read_bytes()) for f in (firmware.elf, firmware.binary)]


def save_failures(report: Report, folder: Path) -> Path:
    """The file is named for its content, so that it never replaces another failure."""
    content = replay.to_json(report.seed, report.failures).encode()
    name = f"hil-failure-{hashlib.sha256(content).hexdigest()[:8]}.json"
    return write_whole(folder / name, content)
