"""The public way to call a tree's functions from Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from typing import Any, Protocol

from opaquegen.codegen.emitted.folder import is_emitted
from opaquegen.errors import UsageError, hil_extra
from opaquegen.hil.device import Result
from opaquegen.signals import scratch_folder
from opaquegen.user_files import as_path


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
    baud: int | None = None,
) -> Iterator[Device]:
    """Build `tree` and run it on `board`, with the meanings that `opaquegen hil` gives them.

    Raises `UsageError` if it cannot be built or reached. A call that crashes raises `CheckFailed`.
    """
    with hil_extra():
        from opaquegen.hil.launch import Setup

    source = as_path(tree, "tree")
    if is_emitted(source):
        raise UsageError(f"{source} holds emitted formulas. Open it with open_formulas().")
    setup = Setup(
        as_text(board, "board"),
        None if port is None else as_text(port, "port"),
        None if probe is None else as_text(probe, "probe"),
        model_cycles=cycles,
        baud=baud,
    )
    setup.check()
    with scratch_folder() as folder, setup.open(source, folder) as device:
        yield device


def as_text(value: object, what: str) -> str:
    """A path is welcome too, since a board file and a serial port have one."""
    text = fspath(value) if isinstance(value, PathLike) else value
    if not isinstance(text, str) or "\0" in text:
        raise UsageError(f"give `{what}` as a str, not {value!r}.")
    return text
