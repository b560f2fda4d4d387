"""The public way to call an emitted folder's functions from Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any, Protocol

from opaquegen.codegen.emitted.folder import read_folder
from opaquegen.errors import hil_extra
from opaquegen.hil.api import as_text, open_device
from opaquegen.user_files import as_path


class FormulaDevice(Protocol):
    modulus: int
    cycles: int | None
    """Of the last call, if the board can count them."""
    stack: int | None
    """The bytes that the last call used, if the board can tell."""

    def call(self, formula: str | Callable[..., Any], /, *values: Any, **named: Any) -> Any:
        """Run a formula on the device. It takes and returns what the Python function does."""
        ...

    def check(self, formula: str | Callable[..., Any], /, *values: Any, **named: Any) -> Any:
        """As `call`, but raises `CheckFailed` unless the Python function gives the same."""
        ...


@contextmanager
def open_formulas(
    folder: str | PathLike[str],
    board: str = "emulator",
    *,
    port: str | None = None,
    probe: str | None = None,
    cycles: bool = False,
    baud: int | None = None,
) -> Iterator[FormulaDevice]:
    """As `open_device`, for a folder that was emitted. This runs the Python that it came from."""
    with hil_extra():
        from opaquegen.hil.emitted.device import FormulaConnection
        from opaquegen.hil.emitted.staging import staged, target_for
        from opaquegen.hil.launch import Setup

    emitted = read_folder(as_path(folder, "folder"))
    with (
        staged(emitted, target_for(emitted, Setup(as_text(board, "board")))) as tree,
        open_device(tree, board, port=port, probe=probe, cycles=cycles, baud=baud) as device,
    ):
        yield FormulaConnection(emitted, device)
