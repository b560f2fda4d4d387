"""Reads a board's TOML description. docs/boards.md gives the format."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from opaquegen.errors import UsageError
from opaquegen.hil.families import FAMILIES, FORMAT_1_FAMILY
from opaquegen.hil.families.family import DEFAULT_BAUD, Board, Family, Pin
from opaquegen.user_files import KIB, read_limited

FORMAT = 1
LARGEST_FILE = 64 * KIB

_KEYS = ("format", "name", "family", "flash_kib", "ram_kib", "device_id", "pyocd_target", "serial")
_SERIAL_KEYS = ("usart", "tx", "rx", "baud", "dtr", "rts")
_LOWEST_BAUD = 9600
_FEWEST_CLOCKS_PER_BIT = 16  # a USART samples each bit 16 times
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

    def flag(self, key: str, default: bool) -> bool:
        value = self._get(key, default)
        if not isinstance(value, bool):
            raise self.refusal(key, "true or false, without quotes")
        return value

    def refusal(self, key: str, wanted: str) -> ValueError:
        return ValueError(f"{self._prefix}{key} is {self.values.get(key)!r}, but must be {wanted}")

    def _get(self, key: str, default: object) -> object:
        if key not in self.values and default is None:
            raise ValueError(f"{self._prefix}{key} is missing")
        return self.values.get(key, default)


def read_board(path: Path, family: Family = FORMAT_1_FAMILY) -> Board:
    """The board that the file describes, with a chip of `family` unless it names another."""
    try:
        content = read_limited(path, LARGEST_FILE)
        return _parse(tomllib.loads(content.decode("utf-8-sig")), family, default_name=path.stem)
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
        '  "Adding a board" in docs/boards.md has an example and lists the keys.'
    )


def _parse(document: Mapping[str, Any], family: Family, default_name: str) -> Board:
    # Checked first, since a later format may have keys that this release does not know.
    found = document.get("format")
    if found is None:
        raise ValueError(f"it must start with the line: format = {FORMAT}")
    if found == str(FORMAT):
        raise ValueError(f"its format must have no quotes, as in: format = {FORMAT}")
    if type(found) is not int or found != FORMAT:
        raise ValueError(f"its format is {found!r}, and this release reads format {FORMAT}")
    board = _Table(document, _KEYS)
    family = _family(board, family)
    # Checked next, since the sizes and pins of another family's chip would give misleading errors.
    pyocd_target, device_id = _pyocd_target(board, family), _device_id(board, family)
    if not isinstance(document.get("serial", {}), dict):
        raise board.refusal("serial", "a table, headed [serial]")
    serial = _Table(document.get("serial", {}), _SERIAL_KEYS, prefix="serial.")
    usart = _usart(serial, family)
    pins = family.usart_pins[usart]
    return Board(
        name=board.text("name", default_name),
        family=family,
        loader="pyocd",
        flash_kib=board.integer("flash_kib", family.flash.least_kib, family.flash.most_kib),
        ram_kib=board.integer("ram_kib", family.ram.least_kib, family.ram.most_kib),
        usart=usart,
        tx=_pin(serial, usart, "tx", pins.tx),
        rx=_pin(serial, usart, "rx", pins.rx),
        baud=_baud(serial, family.clock_hz),
        pyocd_target=pyocd_target,
        device_id=device_id,
        dtr=serial.flag("dtr", default=True),
        rts=serial.flag("rts", default=True),
    )


def _family(board: _Table, default: Family) -> Family:
    name = board.text("family", default.name)
    for family in (default, *FAMILIES):
        if family.name.lower() == name.lower():
            return family
    raise board.refusal("family", f"one of {_family_names()}")


def _family_names() -> str:
    return ", ".join(family.name for family in FAMILIES)


def _not_of(family: Family, found: str, expected: str) -> ValueError:
    return ValueError(
        f"{found}, which is no {family.name}: {expected}. "
        f"The key `family` chooses the firmware, and can be: {_family_names()}"
    )


def _pyocd_target(board: _Table, family: Family) -> str:
    target, prefix = (
        board.text("pyocd_target", family.default_pyocd_target),
        family.pyocd_target_prefix,
    )
    if not target.lower().startswith(prefix):
        raise _not_of(family, f"pyocd_target is {target!r}", f"their names start with {prefix}")
    return target


def _device_id(board: _Table, family: Family) -> int | None:
    if "device_id" not in board.values:
        return None
    device_id = board.integer("device_id", 0, 0xFFFF_FFFF)
    if device_id not in family.device_ids:
        known = ", ".join(map(hex, family.device_ids))
        raise _not_of(family, f"device_id is {device_id:#x}", f"their IDs are {known}")
    return device_id


def _usart(serial: _Table, family: Family) -> int:
    usart = serial.values.get("usart", family.default_usart)
    if type(usart) is not int or usart not in family.usart_pins:
        raise serial.refusal("usart", f"one of {', '.join(map(str, family.usart_pins))}")
    return usart


def _pin(serial: _Table, usart: int, signal: str, choices: Sequence[str]) -> Pin:
    name = serial.text(signal, choices[0]).upper()
    if name not in choices:
        raise serial.refusal(signal, f"one of {', '.join(choices)} for USART{usart}")
    return Pin.named(name)


def _baud(serial: _Table, clock_hz: int) -> int:
    baud = serial.integer("baud", _LOWEST_BAUD, clock_hz // _FEWEST_CLOCKS_PER_BIT, DEFAULT_BAUD)
    nearest = clock_hz / round(clock_hz / baud)
    if abs(nearest / baud - 1) > _BAUD_TOLERANCE:
        wanted = f"within {_BAUD_TOLERANCE:.0%} of a rate that the chip's clock divides to"
        raise serial.refusal("baud", f"{wanted}, such as 115200, 460800 or 1000000")
    return baud
