"""The example server and its client, on a line that loses and damages packets."""

import io

import pytest

from support.example_server import attempts, begin_login, client, refused


def flip_a_bit(line, position):
    packet = bytearray.fromhex(line.decode())
    packet[position] ^= 1
    return packet.hex().encode() + b"\n"


DAMAGE = {
    "lost": lambda line: b"",
    "corrupt": lambda line: flip_a_bit(line, -1),
    "misnumbered": lambda line: flip_a_bit(line, 0),
    "repeated": lambda line: line + line,
    "cut short": lambda line: line[:-3] + b"\n",
    "split": lambda line: line[:2] + b"\n" + line[2:],
    "unended": lambda line: line[:-1] + b"\xff",
}


class BadLine:
    """Damages one packet of each request's first try, and one of the reply to its second."""

    def __init__(self, device, damage, place):
        self.device, self.damage, self.place = device, damage, place
        self.tries, self.packet_sizes, self._received = {}, set(), io.BytesIO()

    def _pass(self, data, damaged):
        lines = [line + b"\n" for line in data.split()]
        self.packet_sizes.update(len(line) // 2 for line in lines)
        if damaged and lines:
            index = round(self.place * (len(lines) - 1))
            lines[index] = self.damage(lines[index])
        return b"\n" + b"".join(lines)

    def write(self, data):
        self.tries[data] = tries = self.tries.get(data, 0) + 1
        reply = self.device.exchange(self._pass(data, tries == 1))
        self._received = io.BytesIO(self._pass(reply, tries == 2))

    def readline(self):
        return self._received.readline()


@pytest.mark.parametrize("name", DAMAGE)
def test_a_retry_gets_through_and_acts_only_once(device, name):
    first, middle, last = (BadLine(device, DAMAGE[name], place) for place in (0, 0.5, 1))
    begin_login(middle)
    assert attempts(first) == 1
    session = client.log_in(first, "alice", b"right")
    session.line = last
    session.change_password(b"new")
    assert session.command("L", b"\1") == b"\1"
    assert max(middle.packet_sizes) == 20
    assert set(middle.tries.values()) == {1 if name == "repeated" else 3}


def test_a_request_may_arrive_a_byte_at_a_time(device):
    lines = client.lines_for(b"1234F" + bytes(64))
    sent = b"".join(device.exchange(bytes([byte])) for byte in lines)
    assert list(client.messages_from(io.BytesIO(sent))) == [b"1234-denied"]


def test_when_every_reply_is_lost_the_login_fails_and_costs_one_attempt(device):
    class Deaf:
        write = device.exchange

        def readline(self):
            return b""

    with refused("no answer"):
        client.log_in(Deaf(), "alice", b"right")
    assert attempts(device) == 1


def test_noise_gets_no_answer_and_costs_no_attempt(device):
    noise = [b"80", b"8", b"zz", b"80" + b"00" * 5000, b"\0", b"\xff\xfe", b"ff" * 20]
    noise += [client.lines_for(b"1234S").upper(), client.lines_for(b"1234")]
    noise += [client.lines_for(b"1234L" + bytes(size)) for size in (321, 2000)]
    for data in noise:
        assert device.exchange(data + b"\n") == b""
    assert attempts(device) == 0


def test_the_client_gives_up_on_a_port_that_never_stops_talking():
    class Chatter(io.BytesIO):
        def readline(self):
            return b"booting\n"

    with refused("no answer"):
        client.ask(Chatter(), "S")
