import errno
import os
import socket
import threading
import time
import tty
from types import SimpleNamespace

import pytest
from serial import rfc2217, serial_for_url, serialposix

from opaquegen.hil.boards import serial_link
from opaquegen.hil.boards.serial_link import open_serial
from opaquegen.hil.link import LinkError

pytestmark = pytest.mark.quick

BAUD = 115_200


@pytest.fixture
def line():
    """The far end of a pseudo-terminal, and the path of its near end."""
    far, near = os.openpty()
    tty.setraw(near)
    with os.fdopen(far, "r+b", buffering=0) as far_end:
        yield far_end, os.ttyname(near)
    os.close(near)


def test_every_byte_value_passes_both_ways(line):
    far_end, port = line
    with open_serial(port, BAUD) as link:
        link.write(bytes(range(256)))
        far_end.write(far_end.read(256))
        assert link.read(10) == bytes(range(256))


def test_silence_ends_at_the_timeout(line):
    with open_serial(line[1], BAUD) as link:
        started = time.monotonic()
        assert link.read(0.1) == b""
        assert 0.1 <= time.monotonic() - started < 10


@pytest.mark.parametrize("use", [lambda link: link.read(10), lambda link: link.write(b"x")])
def test_an_unplugged_port_is_named(line, use):
    far_end, port = line
    with open_serial(port, BAUD) as link:
        far_end.close()
        with pytest.raises(LinkError, match=f"{port} was unplugged"):
            use(link)


def test_a_port_that_takes_nothing_does_not_hang(line, monkeypatch):
    monkeypatch.setattr(serial_link, "_WRITE_SECONDS", 0.1)
    with open_serial(line[1], BAUD) as link, pytest.raises(LinkError, match="accepted no data"):
        link.write(bytes(1 << 20))


def test_a_slow_port_may_take_longer_than_the_timeout_over_a_long_frame(line, monkeypatch):
    monkeypatch.setattr(serial_link, "_WRITE_SECONDS", 0.5)
    (far_end, port), frame, received = line, bytes(200_000), bytearray()

    def drain():
        while len(received) < len(frame):
            received.extend(far_end.read(4096))
            time.sleep(0.015)

    reader = threading.Thread(target=drain, daemon=True)
    with open_serial(port, BAUD) as link:
        reader.start()
        link.write(frame)
        reader.join(30)
    assert received == frame


@pytest.mark.filterwarnings("ignore::DeprecationWarning:serial")
def test_a_port_in_a_lab_is_reached_by_rfc_2217():
    def echo(listener):
        with listener.accept()[0] as peer, serial_for_url("loop://") as port:
            manager = rfc2217.PortManager(port, SimpleNamespace(write=peer.sendall))
            while data := peer.recv(4096):
                peer.sendall(b"".join(manager.escape(b"".join(manager.filter(data)))))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=echo, args=[listener], daemon=True).start()
        with open_serial(f"rfc2217://127.0.0.1:{listener.getsockname()[1]}", BAUD) as link:
            link.write(b"\xff")
            assert link.read(10) == b"\xff"


def refusal(port):
    with pytest.raises(LinkError) as refused, open_serial(port, BAUD):
        pass
    return str(refused.value)


def test_a_busy_port(line):
    with open_serial(line[1], BAUD):
        assert "is busy.\n  Close the terminal" in refusal(line[1])


def test_a_denied_port(line, monkeypatch):
    def deny(*_):  # file modes do not stop root, which CI may run as
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(serialposix.os, "open", deny)
    assert "dialout" in refusal(line[1])


def test_what_is_not_a_port(tmp_path):
    assert "it does not exist.\n  Check the cable" in refusal(str(tmp_path / "ttyACM0"))
    (tmp_path / "notes").touch()
    assert "cannot open the port" in refusal(str(tmp_path / "notes"))
    assert "cannot open the port" in refusal("carrier-pigeon://")
