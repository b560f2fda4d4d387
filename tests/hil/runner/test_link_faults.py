"""A bad link ends in a successful retry or a named error. It never hangs or passes falsely."""

import itertools
import random
import time
from hashlib import sha512

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opaquegen.hil.chip import Chip, ChipLink
from opaquegen.hil.launch import greet
from opaquegen.hil.link import DeviceHung, LinkError
from opaquegen.hil.wire.frames import END, ESCAPE, Frame, FrameKind, FrameReader
from opaquegen.hil.wire.session import Session
from support.boards import EMULATOR

MESSAGE = END + ESCAPE + b"both special bytes" + ESCAPE + END


class Line:
    """Passes what is written through `outward`, and what is read through `inward`."""

    def __init__(self, image):
        self.chip = Chip(EMULATOR)
        self.chip.program(image)
        self.chip.reset()
        self.chip.run()
        self.link = ChipLink(self.chip)
        self.outward = self.inward = bytes
        self.chunk, self.pending = None, b""

    def write(self, data):
        self.link.write(self.outward(data))

    def read(self, timeout):
        if not self.pending and (sent := self.link.read(timeout)):
            self.pending = self.inward(sent)
        data = self.pending[: self.chunk]
        self.pending = self.pending[len(data) :]
        return data


def first(times, fault):
    """A filter that applies `fault` only so many times."""
    uses = itertools.count()
    return lambda data: fault(data) if next(uses) < times else data


def flip_bit(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


@pytest.fixture
def line(firmware):
    return Line(firmware().binary.read_bytes())


@pytest.fixture
def connected(line, firmware):
    return greet(line, firmware(), EMULATOR)


def hashes_rightly(connection, message=MESSAGE):
    return connection.call("sha512", message=message)["digest"] == sha512(message).digest()


FAULTS = {
    "lost start": lambda data: data[5:],
    "lost end": lambda data: data[:-3],
    "lost whole": lambda data: b"",
    "corrupt": lambda data: flip_bit(data, 100),
    "cut in two": lambda data: data[:9] + END + data[9:],
    "noise inside": lambda data: data[:9] + b"\0\xff" + data[9:],
    "dangling escape": lambda data: data[:-1] + ESCAPE,
    "longer than any buffer": lambda data: data[:-1] + bytes(5000),
}


@pytest.mark.parametrize("direction", ["outward", "inward"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_damaged_frame_is_sent_again(line, connected, direction, fault):
    before = connected.session.retries
    setattr(line, direction, first(3, FAULTS[fault]))
    assert hashes_rightly(connected)
    assert connected.session.retries > before
    assert hashes_rightly(connected, b"the next request")


def test_the_first_bytes_may_be_lost(line, firmware):
    line.outward = first(2, lambda data: data[7:])
    assert hashes_rightly(greet(line, firmware(), EMULATOR))


def test_noise_between_frames_and_reads_of_one_byte_cost_no_retry(line, connected):
    noise = random.Random(1).randbytes
    line.outward = line.inward = lambda data: noise(300) + data + noise(20)
    line.chunk = 1
    assert hashes_rightly(connected)


@pytest.mark.parametrize("direction", ["outward", "inward"])
def test_no_single_flipped_bit_is_believed(line, connected, direction):
    for bit in range(0, 8 * 50, 5):
        setattr(line, direction, first(1, lambda data, bit=bit: flip_bit(data, bit)))
        assert hashes_rightly(connected)


def test_a_request_that_overflows_the_device_is_dropped(firmware):
    line = Line(firmware().binary.read_bytes())
    connection = greet(line, firmware(), EMULATOR)
    line.outward = first(1, lambda data: data[:-1] + bytes(connection.capacity) + END)
    assert hashes_rightly(connection)


def test_an_old_reply_is_not_taken_for_a_new_one(line, connected):
    replies = []
    line.inward = lambda data: replies.append(data) or data
    assert hashes_rightly(connected, b"old")
    line.inward = first(2, lambda data: replies[0])
    assert hashes_rightly(connected, b"new")


def test_a_reset_in_the_middle_of_a_login_loses_nothing(line, connected):
    started = connected.call(
        "opaque_client_register_start", password=b"pw", random=bytes(range(64))
    )
    finish = {"state": started["state"], "response": 2 * started["request"], "password": b"pw"}
    undisturbed = connected.call("opaque_client_register_finish", random=bytes(32), **finish)
    assert undisturbed.status == 0

    def reset_halfway(data):
        line.link.write(data[:40])
        line.chip.run()
        line.chip.reset()
        line.chip.run()
        return data[40:]

    line.outward = first(2, reset_halfway)
    assert (
        connected.call("opaque_client_register_finish", random=bytes(32), **finish) == undisturbed
    )


def test_endless_resets_are_named(line, connected):
    line.outward = lambda data: line.chip.reset() or b""
    with pytest.raises(DeviceHung, match="resets again and again"):
        hashes_rightly(connected)


def test_endless_damage_is_named(line, connected):
    line.inward = FAULTS["corrupt"]
    with pytest.raises(LinkError, match="damaged"):
        hashes_rightly(connected)


def test_silence_from_the_start_is_a_link_error(line, firmware):
    line.inward = FAULTS["lost whole"]
    with pytest.raises(LinkError, match="does not answer"):
        greet(line, firmware(), EMULATOR)


def test_silence_in_a_call_fails_the_run(line, connected):
    line.inward = FAULTS["lost whole"]
    with pytest.raises(DeviceHung, match="fell silent"):
        hashes_rightly(connected)


def test_an_unplugged_port_is_not_retried(line, connected):
    def unplugged(data):
        raise LinkError("the port is gone")

    line.outward = unplugged
    with pytest.raises(LinkError, match="gone"):
        hashes_rightly(connected)


class SlowLine:
    """Lives in real time, as a serial port does. `chatter` arrives without end, or nothing does."""

    def __init__(self, chatter, echoes=False):
        self.chatter, self.echoes, self.echo = chatter, echoes, b""

    def write(self, data):
        self.echo = data if self.echoes else b""

    def read(self, timeout):
        data, self.echo = self.echo + self.chatter, b""
        time.sleep(0.001 if data else timeout)
        return data


@pytest.mark.parametrize(
    "line",
    [
        SlowLine(b""),
        SlowLine(b"login: "),
        SlowLine(b"\x17" + END),
        SlowLine(bytes(Frame(FrameKind.IDENTITY, 0))),
        SlowLine(b"", echoes=True),
    ],
    ids=["silent", "text", "noise", "stale frames", "TX wired to RX"],
)
def test_the_deadline_holds(line):
    started = time.monotonic()
    with pytest.raises(LinkError):
        Session(line).exchange(FrameKind.HELLO, b"", patience=0.3)
    assert time.monotonic() - started < 10


special_bytes = st.lists(st.sampled_from(b"\0\xc0\xdb\xdc\xdd")).map(bytes)


@given(payload=special_bytes, noise=special_bytes, cut=st.integers(0, 40))
@pytest.mark.quick
def test_a_frame_survives_any_content_and_any_split(payload, noise, cut):
    frame, reader = Frame(FrameKind.RESULT, 0xDBDCC0DD, payload), FrameReader()
    stream = noise + bytes(frame)
    found = reader.feed(stream[:cut]) + reader.feed(stream[cut:])
    assert [f for f in found if f] == [frame]
