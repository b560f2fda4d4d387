#!/usr/bin/env python3
"""Enrols with the example firmware, or logs in to it.

It uses opaquegen's oracle, which is not constant-time. For a product, build the portable tree or
use another OPAQUE library.
"""

import argparse
import getpass
import secrets
import sys
from typing import Protocol

import serial
from argon2.low_level import Type, hash_secret_raw

from opaquegen.reference import opaque
from opaquegen.reference.errors import ProtocolError

NAME_SIZE = 32
CONTEXT = b"opaquegen stm32-server example"
ECHO_TRIES = 5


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


CONFIG = opaque.Config(random=secrets.token_bytes, stretch=stretch, context=CONTEXT)


def connect(line: SerialLine) -> None:
    """Wait until the device echoes a fresh token. Older bytes on the line are discarded."""
    for _ in range(ECHO_TRIES):
        token = secrets.token_hex(8).encode()
        line.write(b"\nE" + token + b"\n")
        if any(reply == b"+" + token + b"\n" for reply in iter(line.readline, b"")):
            return
    raise Refused("no answer; check the port and the wiring")


def ask(line: SerialLine, kind: str, data: bytes) -> bytes:
    line.write(f"{kind}{data.hex()}\n".encode())
    reply = line.readline().decode("ascii", "replace").strip()
    if reply.startswith("-") and reply.isprintable():
        raise Refused(reply[1:])
    try:
        if reply.startswith("+"):
            return bytes.fromhex(reply[1:])
    except ValueError:
        pass
    raise Refused("no answer, or a garbled one")


def padded(name: str) -> bytes:
    if not 0 < len(name.encode()) <= NAME_SIZE:
        raise Refused(f"a name has 1 to {NAME_SIZE} bytes")
    return name.encode().ljust(NAME_SIZE, b"\0")


def enrol(line: SerialLine, name: str, password: bytes) -> None:
    state, request = opaque.client_register_start(password, CONFIG)
    response = ask(line, "R", padded(name) + request)
    record, _ = opaque.client_register_finish(state, response, password, CONFIG)
    ask(line, "U", record)


def log_in(line: SerialLine, name: str, password: bytes) -> bytes:
    """Log in, and return the session key."""
    state, ke1 = opaque.client_login_start(password, CONFIG)
    ke2 = ask(line, "L", padded(name) + ke1)
    try:
        ke3, result = opaque.client_login_finish(state, ke2, password, CONFIG)
    except ProtocolError as error:
        raise Refused("wrong name or password, or the wrong device") from error
    ask(line, "F", ke3)
    return result.session_key


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["enrol", "login"])
    parser.add_argument("name")
    parser.add_argument("--port", required=True, help="/dev/ttyUSB0, or socket://127.0.0.1:4444")
    arguments = parser.parse_args()
    password = getpass.getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\n")
    action = enrol if arguments.action == "enrol" else log_in
    try:
        with serial.serial_for_url(arguments.port, baudrate=115_200, timeout=5) as line:
            connect(line)
            action(line, arguments.name, password.encode())
    except (Refused, ProtocolError, serial.SerialException) as error:
        sys.exit(f"{arguments.action} failed: {error}")
    print("Enrolled." if action is enrol else "Logged in.")


if __name__ == "__main__":
    main()
