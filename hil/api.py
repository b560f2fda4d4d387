"""The public way to call a tree's functions from Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

from opaquegen.errors import hil_extra
from opaquegen.hil.device import Result


class Device(Protocol):
    def call(self, operation: str, /, **arguments: Any) -> Result:
        """Run `og_<operation>`. Arguments and a config's members are named as in its header."""
        ...


@contextmanager
def open_device(
    tree: str | PathLike[str],
    board: str = "emulator",
    *,
    port: str | None = None,
    probe: str | None = None,
    cycles: bool = False,
) -> Iterator[Device]:
    """Build `tree` and run it on `board`, with the meanings that `opaquegen hil` gives them.

    Raises `UsageError` if it cannot be built or reached. A call that crashes raises `CheckFailed`.
    """
    with hil_extra():
        from opaquegen.hil.launch import Setup

    setup = Setup(board, port, probe, model_cycles=cycles)
    setup.check()
    with (
        TemporaryDirectory(prefix="opaquegen-") as folder,
        setup.open(Path(tree), Path(folder)) as device,
    ):
        yield device
