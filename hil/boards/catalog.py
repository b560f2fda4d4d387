"""Turns what follows `--board` into a `Board`."""

from pathlib import Path

from opaquegen.errors import UsageError
from opaquegen.hil.boards.board_file import read_board
from opaquegen.hil.boards.description import EMULATOR, QEMU, Board

_DESCRIPTIONS = Path(__file__).with_name("builtin")


def builtin_boards() -> dict[str, Board]:
    described = map(read_board, sorted(_DESCRIPTIONS.glob("*.toml")))
    return {board.name: board for board in (EMULATOR, QEMU, *described)}


def find_board(name_or_path: str | Path) -> Board:
    """A built-in board by name, or the board that a TOML file describes."""
    boards, path = builtin_boards(), Path(name_or_path)
    if board := boards.get(str(name_or_path).lower().replace("_", "-")):
        return board
    if path.suffix.lower() == ".toml" or path.is_file():
        return read_board(path)
    raise UsageError(
        f"unknown board {str(name_or_path)!r}.\n"
        f"  Choose one of {', '.join(boards)}, or give the path of a TOML description.\n"
        "  hil also runs portable trees on host and powerpc."
    )
