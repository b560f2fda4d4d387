"""Runs firmware in QEMU, with its serial line on a loopback port."""

import re
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from opaquegen.errors import UsageError
from opaquegen.hil.boards.serial_link import open_serial
from opaquegen.hil.families.family import DEFAULT_BAUD
from opaquegen.hil.link import Link, LinkError
from opaquegen.signals import scratch_folder, stopping_cleanly, uninterrupted

_START_SECONDS = 60
# With port 0 the system picks a free port, and QEMU prints which. nodelay saves 40 ms a frame.
_LISTENER = "tcp:127.0.0.1:0,server=on,wait=on,nodelay=on"
_ANNOUNCEMENT = re.compile(r"waiting for connection.*127\.0\.0\.1:(\d+),")


def find_qemu() -> str:
    program = shutil.which("qemu-system-arm")
    if program is None:
        raise UsageError(
            "qemu-system-arm was not found.\n"
            "  Put it on PATH (Debian: apt install qemu-system-arm), or use --board emulator."
        )
    return program


@contextmanager
def run_qemu(elf: Path, machine: str, uart_index: int) -> Iterator[Link]:
    """Boot `elf` on a QEMU machine, and yield a link to its serial port number `uart_index`."""
    with (
        serve_qemu(elf, machine, uart_index) as url,
        open_serial(url, DEFAULT_BAUD, name="QEMU's serial line") as link,
    ):
        yield link


@contextmanager
def serve_qemu(
    elf: Path, machine: str, uart_index: int, options: Sequence[str] = ()
) -> Iterator[str]:
    """Start QEMU, and yield the URL of that serial port. `elf` boots when the URL is opened.

    QEMU is stopped when the `with` block ends, for whatever reason.
    """
    command = [find_qemu(), "-M", machine, "-display", "none", "-monitor", "none", "-nic", "none"]
    command += ["-serial", "null"] * uart_index + ["-serial", _LISTENER]
    command += [*options, "-kernel", str(elf.absolute())]
    with ExitStack() as stack:
        stack.enter_context(stopping_cleanly())  # or SIGTERM would leave QEMU running
        log = stack.enter_context(scratch_folder()) / "qemu.log"
        with log.open("wb") as output, uninterrupted():
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
        yield f"socket://127.0.0.1:{_announced_port(process, log)}"


def _announced_port(process: subprocess.Popen[bytes], log: Path) -> int:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if announcement := _ANNOUNCEMENT.search(log.read_text(errors="replace")):
            return int(announcement[1])
        time.sleep(0.01)
    said = log.read_text(errors="replace").strip() or "nothing"
    raise LinkError(f"QEMU did not start. Version 7.2 is known to work. It said:\n  {said}")
