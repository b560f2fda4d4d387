"""Runs the firmware's dispatcher under an operating system: on this machine, or on PowerPC."""

import ctypes
import os
import select
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from opaquegen.errors import UsageError
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.host import build_library
from opaquegen.hil.link import DeviceHung
from opaquegen.hil.toolchain import run_tool

_POWERPC_COMPILER, _POWERPC_EMULATOR = "powerpc-linux-gnu-gcc", "qemu-ppc"
_READ_SIZE = 1 << 16


def build_host_library(harness: Harness, folder: Path) -> Path:
    _require_portable(harness)
    sources = harness.all_hosted_sources(folder, "library.c")
    return build_library(sources, folder, harness.includes(folder))


def build_powerpc_program(harness: Harness, folder: Path) -> list[str | Path]:
    """Build for big-endian 32-bit PowerPC, and return the command that runs the result."""
    _require_portable(harness)
    for tool in (_POWERPC_COMPILER, _POWERPC_EMULATOR):
        if shutil.which(tool) is None:
            raise UsageError(
                f"{tool} was not found.\n"
                "  On Debian: apt install gcc-powerpc-linux-gnu libc6-dev-powerpc-cross qemu-user"
            )
    program = folder.absolute() / "server"
    sources = [source.absolute() for source in harness.all_hosted_sources(folder, "process.c")]
    includes = [f"-I{include.absolute()}" for include in harness.includes(folder)]
    command = [_POWERPC_COMPILER, "-std=c99", "-O2", "-static", *includes]
    run_tool([*command, *sources, "-o", program], "build for PowerPC")
    return [_POWERPC_EMULATOR, program]


def _require_portable(harness: Harness) -> None:
    if harness.options.assembly:
        raise UsageError(
            f"{harness.tree} is for {harness.options.target}, and runs only on a Cortex-M.\n"
            "  Use a tree from: opaquegen generate --target portable"
        )


class LibraryLink:
    """A `Link` to the server in a shared library, which answers as it is written to."""

    def __init__(self, library: Path) -> None:
        self._serve = ctypes.CDLL(str(library)).serve
        self._serve.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
        self._serve.restype = ctypes.c_size_t
        self._answer = ctypes.create_string_buffer(_READ_SIZE)
        self._unread = b""

    def write(self, data: bytes) -> None:
        size = self._serve(data, len(data), self._answer, len(self._answer))
        self._unread += ctypes.string_at(self._answer, size)

    def read(self, timeout: float) -> bytes:
        data, self._unread = self._unread, b""
        return data


class ProcessLink:
    """A `Link` to the server on a child's standard input and output."""

    _ENDED = "the program crashed"

    def __init__(self, to_child: int, from_child: int) -> None:
        self._to_child, self._from_child = to_child, from_child
        self._unsent = b""
        os.set_blocking(to_child, False)

    def write(self, data: bytes) -> None:
        # What the pipe has no room for goes out during `read`, which has a deadline.
        self._unsent += data

    def read(self, timeout: float) -> bytes:
        while True:
            writing = [self._to_child] if self._unsent else []
            readable, writable, _ = select.select([self._from_child], writing, [], timeout)
            if readable:
                if data := os.read(self._from_child, _READ_SIZE):
                    return data
                raise DeviceHung(self._ENDED)
            if not writable:
                return b""
            try:
                self._unsent = self._unsent[os.write(self._to_child, self._unsent) :]
            except BrokenPipeError:
                raise DeviceHung(self._ENDED) from None


@contextmanager
def run_program(command: Sequence[str | Path]) -> Iterator[ProcessLink]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        try:
            yield ProcessLink(child.stdin.fileno(), child.stdout.fileno())
        finally:
            child.kill()
