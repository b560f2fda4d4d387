"""Reads a board's TOML description. docs/boards.md gives the format."""

import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from opaquegen.errors import UsageError
from opaquegen.hil.boards.description import Board, Pin

FORMAT = 1
LARGEST_FILE = 64 * 1024

_KEYS = ("format", "name", "flash_kib", "ram_kib", "device_id", "pyocd_target", "serial")
_SERIAL_KEYS = ("usart", "tx", "rx", "baud")
# Every pin that carries the signal on at least one STM32F4. The first is the default.
_USART_PINS: dict[int, dict[str, tuple[str, ...]]] = {
    1: {"tx": ("PA9", "PA15", "PB6"), "rx": ("PA10", "PB3", "PB7")},
    2: {"tx": ("PA2", "PD5"), "rx": ("PA3", "PD6")},
    6: {"tx": ("PC6", "PA11", "PG14"), "rx": ("PC7", "PA12", "PG9")},
}
_BAUD_TOLERANCE = 0.02
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class _Table:
    """A TOML table whose getters raise `ValueError` with the key's full name."""

    def __init__(self, values: Mapping[str, Any], known: Collection[str], prefix: str = "") -> None:
        self.values, self._prefix = values, prefix
        for key in values:
            if key not in known:
                raise ValueError(f"unknown key {prefix + key!r}; the keys are {', '.join(known)}")

    def integer(self, key: str, lowest: int, highest: int, default: int | None = None) -> int:
        value = self._get(key, default)
        if type(value) is not int or not lowest <= value <= highest:
            raise self.refusal(key, f"a whole number from {lowest} to {highest}, without quotes")
        return value

    def text(self, key: str, default: str) -> str:
        value = self._get(key, default)
        if not isinstance(value, str) or not value.strip() or _CONTROL_CHARACTER.search(value):
            raise self.refusal(key, "one line of text in quotes")
        return value.strip()

    def refusal(self, key: str, wanted: str) -> ValueError:
        return ValueError(f"{self._prefix}{key} is {self.values.get(key)!r}, but must be {wanted}")

    def _get(self, key: str, default: object) -> object:
        if key not in self.values and default is None:
            raise ValueError(f"{self._prefix}{key} is missing")
        return self.values.get(key, default)


def read_board(path: Path) -> Board:
    try:
        with path.open("rb") as stream:
            content = stream.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise ValueError(f"it is larger than {LARGEST_FILE // 1024} KiB")
        return _parse(tomllib.loads(content.decode("utf-8-sig")), default_name=path.stem)
    except OSError as error:
        problem = error.strerror
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text; save it with that encoding"
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        problem = f"it is not valid TOML: {error}"
    except ValueError as error:
        problem = str(error)
    raise UsageError(
        f"cannot use the board description {path}: {problem}.\n"
        "  docs/boards.md has an example and lists the keys."
    )


def _parse(document: Mapping[str, Any], default_name: str) -> Board:
    # Checked first, since a later format may have keys that this release does not know.
    found = document.get("format")
    if found is None:
        raise ValueError(f"it must start with the line: format = {FORMAT}")
    if type(found) is not int or found != FORMAT:
        raise ValueError(f"its format is {found!r}, and this release reads format {FORMAT}")
    board = _Table(document, _KEYS)
    if not isinstance(document.get("serial", {}), dict):
        raise board.refusal("serial", "a table, headed [serial]")
    serial = _Table(document.get("serial", {}), _SERIAL_KEYS, prefix="serial.")
    usart = _usart(serial)
    return Board(
        name=board.text("name", default_name),
        loader="pyocd",
        flash_kib=board.integer("flash_kib", 64, 2048),
        ram_kib=board.integer("ram_kib", 32, 512),
        usart=usart,
        tx=_pin(serial, usart, "tx"),
        rx=_pin(serial, usart, "rx"),
        baud=_baud(serial),
        pyocd_target=board.text("pyocd_target", Board.pyocd_target),
        device_id=board.integer("device_id", 0, 0xFFF) if "device_id" in document else None,
    )


def _usart(serial: _Table) -> int:
    usart = serial.values.get("usart", Board.usart)
    if type(usart) is not int or usart not in _USART_PINS:
        raise serial.refusal("usart", f"one of {', '.join(map(str, _USART_PINS))}")
    return usart


def _pin(serial: _Table, usart: int, signal: str) -> Pin:
    choices = _USART_PINS[usart][signal]
    name = serial.text(signal, choices[0]).upper()
    if name not in choices:
        raise serial.refusal(signal, f"one of {', '.join(choices)} for USART{usart}")
    return Pin(name[1], int(name[2:]))


def _baud(serial: _Table) -> int:
    baud = serial.integer("baud", 9600, Board.clock_hz // 16, Board.baud)
    nearest = Board.clock_hz / round(Board.clock_hz / baud)
    if abs(nearest / baud - 1) > _BAUD_TOLERANCE:
        wanted = f"within {_BAUD_TOLERANCE:.0%} of a rate that the chip's clock divides to"
        raise serial.refusal("baud", f"{wanted}, such as 115200, 460800 or 1000000")
    return baud
