#!/usr/bin/env python3
"""Makes the issuer's key, signs grants with it, and sends them to the example firmware.

The signing is done by the `cryptography` package.
"""

import argparse
import hashlib
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import serial
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA44PrivateKey

CONTEXT = b"feature grant 1"
SERIAL_NUMBER_SIZE = 12
FILE_SIZE = 16 + 2420 + 1312  # the grant, its signature and the public key
PRIVATE_KEY, HEADER = "issuer.pem", "issuer.h"
TRIES = 5

STATUS = re.compile(rb"serial ([0-9a-f]{24}) number ([0-9a-f]{4}) features ([0-9a-f]{4})\n")
MORE = re.compile(rb"more ([0-9a-f]{4})\n")


class SerialLine(Protocol):
    def write(self, data: bytes, /) -> object: ...

    def readline(self) -> bytes: ...


class Refused(Exception):
    """The device refused a grant, or did not answer."""


@dataclass(frozen=True)
class Status:
    serial_number: bytes
    number: int
    features: int

    def __str__(self) -> str:
        return (
            f"serial {self.serial_number.hex()}, grant {self.number}, features {self.features:#x}"
        )


def new_key(folder: Path) -> None:
    """Write the private key, and the header that gives the firmware the public key's hash."""
    key = MLDSA44PrivateKey.generate()
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    folder.mkdir(parents=True, exist_ok=True)
    # It never replaces a key, since the devices that trust that one would take no more grants.
    with open(folder / PRIVATE_KEY, "xb", opener=lambda p, flags: os.open(p, flags, 0o600)) as file:
        file.write(pem)
    key_hash = hashlib.shake_256(key.public_key().public_bytes_raw()).digest(64)
    (folder / HEADER).write_text(
        "/* SHAKE256 of the issuer's public key. grant.py wrote this. */\n#include <stdint.h>\n\n"
        f"static const uint8_t issuer_key_hash[64] = {{{', '.join(map(hex, key_hash))}}};\n"
    )


def sign(folder: Path, serial_number: bytes, number: int, features: int) -> bytes:
    """The grant, its signature and the public key: the order in which the device asks for them."""
    if len(serial_number) != SERIAL_NUMBER_SIZE:
        raise ValueError(f"a serial number has {2 * SERIAL_NUMBER_SIZE} hexadecimal digits")
    if not (1 <= number <= 0xFFFF and 0 <= features <= 0xFFFF):
        raise ValueError("the number must be from 1 to 65535, and the features from 0 to 0xffff")
    try:
        key = serialization.load_pem_private_key((folder / PRIVATE_KEY).read_bytes(), password=None)
    except TypeError as error:
        raise ValueError(f"{folder / PRIVATE_KEY} is encrypted; give a decrypted copy") from error
    if not isinstance(key, MLDSA44PrivateKey):
        raise ValueError(f"{folder / PRIVATE_KEY} is not an ML-DSA-44 key")
    grant = serial_number + number.to_bytes(2) + features.to_bytes(2)
    return grant + key.sign(grant, CONTEXT) + key.public_key().public_bytes_raw()


def status(line: SerialLine) -> Status:
    """Asking also ends any transfer that was left unfinished. That takes one try."""
    for _ in range(TRIES):
        line.write(b"S")
        if found := STATUS.fullmatch(line.readline()):
            return Status(bytes.fromhex(found[1].decode()), int(found[2], 16), int(found[3], 16))
    raise Refused("the device does not answer")


def send(line: SerialLine, signed: bytes) -> None:
    if len(signed) != FILE_SIZE:
        raise ValueError(f"a signed grant has {FILE_SIZE} bytes, and this has {len(signed)}")
    status(line)
    line.write(b"G")
    answer = line.readline()
    for _ in range(TRIES):  # a slow device may still be answering an earlier try
        answer = line.readline() if STATUS.fullmatch(answer) else answer
    while signed and (more := MORE.fullmatch(answer)):
        size = max(1, int(more[1], 16))
        line.write(signed[:size].hex().encode())
        signed, answer = signed[size:], line.readline()
    if answer != b"accepted\n":
        raise Refused(answer.decode(errors="replace").strip() or "the device stopped answering")


def parser() -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=__doc__)
    commands = result.add_subparsers(dest="command", required=True)
    commands.add_parser("new-key", help="make the issuer's key").add_argument("keys", type=Path)
    signing = commands.add_parser("sign", help="sign a grant")
    signing.add_argument("keys", type=Path, help="the folder that new-key wrote")
    signing.add_argument("file", type=Path, help="where to write the signed grant")
    signing.add_argument("--serial", required=True, help="the device's, as `status` prints it")
    signing.add_argument("--number", required=True, type=int, help="higher than its last grant's")
    signing.add_argument("--features", required=True, help="a bit for each, such as 0x5")
    port = "a serial port, or socket://HOST:PORT"
    commands.add_parser("status", help="ask the device").add_argument("port", help=port)
    sending = commands.add_parser("send", help="send a signed grant")
    sending.add_argument("port", help=port)
    sending.add_argument("file", type=Path)
    return result


def main() -> int:
    given = parser().parse_args()
    try:
        if given.command == "new-key":
            new_key(given.keys)
        elif given.command == "sign":
            serial_number, features = bytes.fromhex(given.serial), int(given.features, 0)
            given.file.write_bytes(sign(given.keys, serial_number, given.number, features))
        else:
            with serial.serial_for_url(given.port, 115200, timeout=3) as line:
                if given.command == "send":
                    send(line, given.file.read_bytes())
                print(status(line))
    except Refused as error:
        print(error, file=sys.stderr)
        return 1
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
