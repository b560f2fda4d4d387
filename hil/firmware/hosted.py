"""Runs the firmware's dispatcher as a program: on this machine, or on emulated PowerPC.

It is a process of its own, so that a tree that crashes or hangs cannot take the runner with it.
"""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.link import DeviceHung
from opaquegen.hil.toolchain import host_compiler, run_tool, tree_sources

PROGRAM = "server.exe"  # Windows needs the suffix, and other systems ignore it

_POWERPC_COMPILER, _POWERPC_EMULATOR = "powerpc-linux-gnu-gcc", "qemu-ppc"
_READ_SIZE = 1 << 16


def build_program(harness: Harness, folder: Path, powerpc: bool = False) -> list[str | Path]:
    """Build for this machine or for big-endian PowerPC, and return the command that runs it."""
    if not TARGETS[harness.options.target].runs_on_host:
        raise UsageError(
            f"{harness.tree} is for {harness.options.target}, and runs only on a Cortex-M.\n"
            "  Use a tree from: opaquegen generate --target portable"
        )
    command: list[str | Path] = [*(_powerpc_compiler() if powerpc else host_compiler())]
    command += [f"-I{include.absolute()}" for include in harness.includes(folder)]
    sources = [*harness.write_portable_sources(folder), *tree_sources(harness.tree)]
    sources += sorted((harness.sources / "hosted").glob("*.c"))
    program = folder.absolute() / PROGRAM
    command += ["-std=c99", "-O2", *(source.absolute() for source in sources), "-o", program]
    run_tool(command, f"build for {'PowerPC' if powerpc else 'this machine'}")
    return [_POWERPC_EMULATOR, program] if powerpc else [program]


def _powerpc_compiler() -> list[str]:
    for tool in (_POWERPC_COMPILER, _POWERPC_EMULATOR):
        if shutil.which(tool) is None:
            raise UsageError(
                f"{tool} was not found.\n"
                "  On Debian: apt install gcc-powerpc-linux-gnu libc6-dev-powerpc-cross qemu-user"
            )
    return [_POWERPC_COMPILER, "-static"]


class ProcessLink:
    """A `Link` to a child's standard input and output.

    Windows cannot wait on a pipe with a timeout, so a thread serves each direction. In the
    queues, b"" marks the end.
    """

    def __init__(self, to_child: IO[bytes], from_child: IO[bytes]) -> None:
        self._unsent, self._unread = SimpleQueue[bytes](), SimpleQueue[bytes]()
        self._threads = [
            Thread(target=self._send, args=[to_child], daemon=True),
            Thread(target=self._receive, args=[from_child], daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def write(self, data: bytes) -> None:
        self._unsent.put(data)

    def read(self, timeout: float) -> bytes:
        try:
            data = self._unread.get(timeout=timeout)
        except Empty:
            return b""
        if not data:
            self._unread.put(b"")  # for any later read
            raise DeviceHung("the program crashed")
        return data

    def close(self) -> None:
        """Call it once the child has been stopped."""
        self._unsent.put(b"")
        for thread in self._threads:
            thread.join()

    def _send(self, pipe: IO[bytes]) -> None:
        with suppress(OSError):  # `_receive` notices that the child is gone
            while data := self._unsent.get():
                pipe.write(data)

    def _receive(self, pipe: IO[bytes]) -> None:
        while data := pipe.read(_READ_SIZE):
            self._unread.put(data)
        self._unread.put(b"")


@contextmanager
def run_program(command: Sequence[str | Path]) -> Iterator[ProcessLink]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe) as child:
        assert child.stdin and child.stdout
        link = ProcessLink(child.stdin, child.stdout)
        try:
            yield link
        finally:
            child.kill()
            link.close()
