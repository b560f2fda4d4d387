"""The byte stream between the runner and a device, whatever carries it."""

from typing import Protocol

from opaquegen.errors import CheckFailed, UsageError


class LinkError(UsageError):
    """The link failed, so there is no verdict on the tree."""


class DeviceFailure(CheckFailed):
    """The code on the device crashed or never finished."""


class DeviceHung(DeviceFailure):
    """The device no longer answers, so the run cannot go on."""


class Link(Protocol):
    """May lose, corrupt or split bytes. Raises `LinkError` once it is gone, and never hangs."""

    def write(self, data: bytes) -> None: ...

    def read(self, timeout: float) -> bytes:
        """Return as soon as any bytes have arrived; b"" means that none came within `timeout`."""
        ...
