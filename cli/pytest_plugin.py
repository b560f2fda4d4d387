"""The fixtures `og_tree` and `og_formulas`, and the options that choose their board.

pytest loads this in every project where opaquegen is installed, so it imports the rest late.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import pytest

from opaquegen.errors import hil_extra

if TYPE_CHECKING:
    from opaquegen.hil.fixtures import Devices, KeptDevice


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("opaquegen", "opaquegen; these mean the same as in `opaquegen hil`")
    group.addoption("--og-board", default="emulator", metavar="BOARD", help="Default: emulator.")
    group.addoption("--og-port", metavar="PORT", help="The board's serial port.")
    group.addoption("--og-probe", metavar="ID", help="Which debug probe, if there are several.")
    group.addoption("--og-baud", type=int, metavar="RATE", help="For --og-board external.")


@pytest.fixture(scope="session")
def _og_devices(pytestconfig: pytest.Config) -> Iterator["Devices"]:
    with hil_extra():
        from opaquegen.hil.fixtures import Devices
        from opaquegen.hil.launch import Setup

    given = pytestconfig.option
    setup = Setup(given.og_board, given.og_port, given.og_probe, baud=given.og_baud)
    setup.check()  # a missing board is then one error, and not a failure for Hypothesis to shrink
    devices = Devices(setup)
    yield devices
    devices.stop_all()


@pytest.fixture(scope="session")
def og_tree(_og_devices: "Devices") -> Callable[[str], "KeptDevice"]:
    """`og_tree(folder)` runs a generated tree on the board. It has `call` and `check`."""
    return _og_devices.tree


@pytest.fixture(scope="session")
def og_formulas(_og_devices: "Devices") -> Callable[[str], "KeptDevice"]:
    """`og_formulas(folder)` runs emitted formulas on the board. It has `call` and `check`."""
    return _og_devices.formulas
