"""A link over a serial port, or over any URL that pyserial opens."""

import errno
import time
from collections.abc import Iterator
from contextlib import contextmanager

import serial
from serial.tools import list_ports

from opaquegen.hil.link import LinkError

_POLL_SECONDS = 0.02
_WRITE_SECONDS = 30
# The write timeout applies to each piece, so that a long frame on a slow line does not exceed it.
_LARGEST_WRITE = 4096
# A read returns after this many bytes, even if the device never stops sending.
_LARGEST_READ = 4096


class SerialLink:
    def __init__(self, port: serial.Serial, name: str) -> None:
        self._port, self._name = port, name

    def write(self, data: bytes) -> None:
        with self._reporting_loss():
            for start in range(0, len(data), _LARGEST_WRITE):
                self._port.write(data[start : start + _LARGEST_WRITE])

    def read(self, timeout: float) -> bytes:
        deadline = time.monotonic() + timeout
        with self._reporting_loss():
            # Poll with a fixed short timeout: pyserial reconfigures the port whenever it changes.
            while not (data := self._port.read(1)) and time.monotonic() < deadline:
                pass
            while data and len(data) < _LARGEST_READ and (waiting := self._port.in_waiting):
                data += self._port.read(waiting)
        return data

    @contextmanager
    def _reporting_loss(self) -> Iterator[None]:
        try:
            yield
        except serial.SerialTimeoutException as error:
            raise LinkError(
                f"{self._name} has accepted no data for {_WRITE_SECONDS} seconds.\n"
                "  Unplug it, plug it in, and run again."
            ) from error
        except OSError as error:
            raise LinkError(
                f"{self._name} was unplugged or closed during the run ({error}).\n"
                "  Check the connection, make sure that no other program reads it, and run again."
            ) from error


@contextmanager
def open_serial(
    url: str, baud: int, name: str | None = None, *, dtr: bool = True, rts: bool = True
) -> Iterator[SerialLink]:
    """Open the port for exclusive use. Later error messages call it `name`."""
    # pyserial's RFC 2217 client refuses a write timeout; its socket has one of its own.
    write_timeout = None if url.lower().startswith("rfc2217://") else _WRITE_SECONDS
    try:
        port = serial.serial_for_url(
            url,
            baud,
            timeout=_POLL_SECONDS,
            write_timeout=write_timeout,
            exclusive=True,
            do_not_open=True,
        )
        port.dtr, port.rts = dtr, rts  # before opening, which would otherwise assert both
        port.open()
    except (OSError, ValueError, NotImplementedError) as error:
        raise LinkError(_why_not_opened(url, error)) from error
    with port:
        yield SerialLink(port, name or f"the port {url}")


def _why_not_opened(url: str, error: Exception) -> str:
    number = getattr(error, "errno", None)
    # Windows reports a port that is in use as denied, and pyserial passes on only the text.
    if number in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return f"the port {url} is busy.\n  Close the terminal or other program that has it open."
    if number in (errno.EACCES, errno.EPERM):
        return (
            f"permission to open the port {url} was denied.\n"
            "  On Linux, join the group that owns it (sudo usermod -aG dialout $USER) and log in "
            "again."
        )
    present = ", ".join(sorted(port.device for port in list_ports.comports())) or "none"
    cause = "it does not exist" if number == errno.ENOENT else error
    return (
        f"cannot open the port {url}: {cause}.\n"
        f"  Check the cable and --port. Serial ports on this machine: {present}."
    )
