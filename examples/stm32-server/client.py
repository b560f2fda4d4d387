#!/usr/bin/env python3
"""Enrols with the example firmware, or logs in to it and sends a command.

It uses opaquegen's oracle, which is not constant-time. For a product, build the portable tree or
use another OPAQUE library.
"""

import argparse
import getpass
import secrets
import sys
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Protocol

import serial
from argon2.low_level import Type, hash_secret_raw

from opaquegen.reference import channel, opaque
from opaquegen.reference.errors import ProtocolError

NAME_SIZE = 32
NUMBER_SIZE, CRC_SIZE = 4, 4
PIECE_SIZE, LAST_PACKET = 19, 0x80
TRIES = 5
MAX_LINES = 1000  # for one try, so that endless noise ends in a failure too


class SerialLine(Protocol):
    """What the client needs of a serial port."""

    def write(self, data: bytes, /) -> object: ...

    def readline(self) -> bytes: ...


class Refused(Exception):
    """The device refused a request, or did not answer it."""


def stretch(data: bytes) -> bytes:
    """Argon2id, which only the client runs. Enrolment and login must use the same costs."""
    costs = {"memory_cost": 65536, "time_cost": 3, "parallelism": 4}
    return hash_secret_raw(data, bytes(16), hash_len=64, type=Type.ID, **costs)


CONFIG = opaque.Config(random=secrets.token_bytes, stretch=stretch)


def crc(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(CRC_SIZE, "little")


def lines_for(message: bytes) -> bytes:
    """Add a CRC to `message`, cut it into packets, and write each as a line."""
    frame = message + crc(message)
    pieces = [frame[start : start + PIECE_SIZE] for start in range(0, len(frame), PIECE_SIZE)]
    indices = [*range(len(pieces) - 1), len(pieces) - 1 + LAST_PACKET]
    lines = (f"\n{index:02x}{piece.hex()}\n" for index, piece in zip(indices, pieces, strict=True))
    return "".join(lines).encode()


def messages_from(line: SerialLine) -> Iterator[bytes]:
    """The intact messages that arrive, until the line falls silent."""
    frame = b""
    for text in islice(iter(line.readline, b""), MAX_LINES):
        try:
            first, *piece = bytes.fromhex(text.decode())
        except ValueError:
            continue
        offset = first % LAST_PACKET * PIECE_SIZE
        if offset in (0, len(frame)):
            frame = frame[:offset] + bytes(piece)
            if first >= LAST_PACKET and frame[-CRC_SIZE:] == crc(frame[:-CRC_SIZE]):
                yield frame[:-CRC_SIZE]


def accepted(reply: bytes) -> bytes:
    if reply.startswith(b"+"):
        return reply[1:]
    reason = reply[1:].decode("ascii", "replace")
    raise Refused(reason if reason.isprintable() else "a garbled answer")


def ask(line: SerialLine, kind: str, data: bytes = b"") -> bytes:
    """Send a request until it is answered. The device acts only once on each number."""
    number = secrets.token_bytes(NUMBER_SIZE)
    for _ in range(TRIES):
        line.write(lines_for(number + kind.encode() + data))
        for reply in messages_from(line):
            if reply.startswith(number):
                return accepted(reply[NUMBER_SIZE:])
    raise Refused("no answer; check the port and the wiring")


def padded(name: str) -> bytes:
    if not 0 < len(name.encode()) <= NAME_SIZE:
        raise Refused(f"a name has 1 to {NAME_SIZE} bytes")
    return name.encode().ljust(NAME_SIZE, b"\0")


def register(send: Callable[[str, bytes], bytes], prefix: bytes, password: bytes) -> None:
    state, request = opaque.client_register_start(password, CONFIG)
    response = send("R", prefix + request)
    record, _ = opaque.client_register_finish(state, response, password, CONFIG)
    send("U", record)


def enrol(line: SerialLine, name: str, password: bytes) -> None:
    register(lambda kind, data: ask(line, kind, data), padded(name), password)


class Session:
    """The encrypted channel that follows a login."""

    def __init__(self, line: SerialLine, session_key: bytes) -> None:
        self.line = line
        self.channel = channel.start(channel.Role.CLIENT, session_key)

    def command(self, kind: str, data: bytes = b"") -> bytes:
        sealed = channel.seal(self.channel, kind.encode() + data)
        return accepted(channel.open(self.channel, ask(self.line, "C", sealed)))

    def change_password(self, password: bytes) -> None:
        register(self.command, b"", password)


def log_in(line: SerialLine, name: str, password: bytes) -> Session:
    state, ke1 = opaque.client_login_start(password, CONFIG)
    ke2 = ask(line, "L", padded(name) + ke1)
    try:
        ke3, result = opaque.client_login_finish(state, ke2, password, CONFIG)
    except ProtocolError as error:
        raise Refused("wrong name or password, or the wrong device") from error
    ask(line, "F", ke3)
    return Session(line, result.session_key)


def read_password(prompt: str) -> bytes:
    """Read a password, in the same Unicode form as the web page uses."""
    text = getpass.getpass(prompt) if sys.stdin.isatty() else sys.stdin.readline().rstrip("\n")
    if not text:
        raise Refused("the password is empty")
    return unicodedata.normalize("NFC", text).encode()


def act(line: SerialLine, action: str, name: str) -> str:
    password = read_password("Password: ")
    if action == "enrol":
        enrol(line, name, password)
        return "Enrolled."
    session = log_in(line, name, password)
    outcome = "Logged in."
    if action == "change-password":
        session.change_password(read_password("New password: "))
        outcome = "Changed the password."
    elif action in ("on", "off"):
        session.command("L", bytes([action == "on"]))
        outcome = f"The light is {action}."
    session.command("Q")
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["enrol", "login", "on", "off", "change-password"])
    parser.add_argument("name")
    parser.add_argument("--port", required=True, help="/dev/ttyUSB0, or socket://127.0.0.1:4444")
    arguments = parser.parse_args()
    try:
        with serial.serial_for_url(arguments.port, baudrate=115_200, timeout=2) as line:
            print(act(line, arguments.action, arguments.name))
    except (Refused, ProtocolError, serial.SerialException) as error:
        sys.exit(f"{arguments.action} failed: {error}")


if __name__ == "__main__":
    main()
