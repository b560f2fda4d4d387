"""Turns what follows `--board` into a `Board`."""

from pathlib import Path

from opaquegen.errors import UsageError
from opaquegen.hil.boards.board_file import read_board
from opaquegen.hil.families import FAMILIES
from opaquegen.hil.families.family import Board


def builtin_boards() -> dict[str, Board]:
    """The boards of every family, by name."""
    boards = []
    for family in FAMILIES:
        boards += [
            family.board(virtual.name, virtual.loader, virtual.flash_kib, virtual.ram_kib)
            for virtual in family.virtual_boards
        ]
        boards += [read_board(path, family) for path in family.board_files]
    return {board.name: board for board in boards}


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
        "  Your own firmware is `external`. hil also runs portable trees on host and powerpc."
    )
