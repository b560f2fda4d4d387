"""The devices behind pytest's fixtures. Each is started when it is first called, and then kept."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from opaquegen.hil.api import open_device
from opaquegen.hil.device import Connection
from opaquegen.hil.formula_api import open_formulas
from opaquegen.hil.launch import HOSTED, Setup
from opaquegen.hil.link import DeviceHung
from opaquegen.hil.runner.judge import CheckedDevice
from opaquegen.user_files import as_path

Opener = Callable[..., AbstractContextManager[Any]]


@contextmanager
def _open_checked(tree: Path, board: str, **options: Any) -> Iterator[CheckedDevice]:
    with open_device(tree, board, **options) as device:
        assert isinstance(device, Connection)
        yield CheckedDevice(device)


class Devices:
    """All that one run of pytest has started on a board."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._running: dict[Path, tuple[Any, ExitStack]] = {}

    def tree(self, folder: str | PathLike[str]) -> "KeptDevice":
        return KeptDevice(self, as_path(folder, "tree").resolve(), _open_checked)

    def formulas(self, folder: str | PathLike[str]) -> "KeptDevice":
        return KeptDevice(self, as_path(folder, "folder").resolve(), open_formulas)

    def started(self, folder: Path, opener: Opener) -> Any:
        if folder not in self._running:
            if self._is_one_chip:
                self.stop_all()
            setup, stack = self._setup, ExitStack()
            opening = opener(
                folder, setup.name, port=setup.port, probe=setup.probe, baud=setup.baud
            )
            self._running[folder] = stack.enter_context(opening), stack
        return self._running[folder][0]

    def stop(self, folder: Path) -> None:
        self._running.pop(folder)[1].close()

    def stop_all(self) -> None:
        for folder in list(self._running):
            self.stop(folder)

    @property
    def _is_one_chip(self) -> bool:
        """Whether starting a second folder takes the first one's place."""
        setup = self._setup
        return setup.name not in HOSTED and (setup.is_external or setup.board.loader == "pyocd")


@dataclass(frozen=True)
class KeptDevice:
    """A device that starts afresh after it has hung, so that the failure can be shrunk."""

    _devices: Devices
    _folder: Path
    _opener: Opener

    def __repr__(self) -> str:
        return f"<device for {self._folder.name}>"

    def call(self, function: Any, /, *values: Any, **named: Any) -> Any:
        with self._device() as device:
            return device.call(function, *values, **named)

    def check(self, function: Any, /, *values: Any, **named: Any) -> Any:
        with self._device() as device:
            return device.check(function, *values, **named)

    @contextmanager
    def _device(self) -> Iterator[Any]:
        device = self._devices.started(self._folder, self._opener)
        try:
            yield device
        except DeviceHung:
            self._devices.stop(self._folder)
            raise
