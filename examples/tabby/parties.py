"""The two sides as Python objects: the client's C on this machine, the server on the emulator."""

import ctypes
from collections.abc import Callable
from enum import IntEnum
from os import urandom
from pathlib import Path

from opaquegen.hil import emulate


class Status(IntEnum):
    """As in tabby.h."""

    OK = 0
    RANDOM = 1
    VERIFIER = 2
    POINT = 3
    PROOF = 4
    STATE = 5
    ARGUMENT = 6
    MEMORY = 7


class Aborted(Exception):
    """One side has ended the exchange."""


def _require_ok(status: int, side: str) -> None:
    if status != Status.OK:
        raise Aborted(f"the {side} aborted: TABBY_ERR_{Status(status).name}")


def _sized(data: bytes, size: int) -> bytes:
    if len(data) != size:
        raise ValueError(f"expected {size} bytes, but got {len(data)}")
    return data


class Cymric:
    """A generator that is seeded from `source`, by default the operating system."""

    _Source = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p)

    def __init__(self, library: Path, source: Callable[[int], bytes] = urandom) -> None:
        def fill(entropy: int) -> bool:
            try:
                ctypes.memmove(entropy, _sized(source(64), 64), 64)
            except (OSError, NotImplementedError, ValueError):
                return False
            return True

        self._c, self._state = ctypes.CDLL(str(library.resolve())), (ctypes.c_uint32 * 17)()
        self._c.cymric_seed.restype = self._c.cymric_draw.restype = ctypes.c_bool
        if not self._c.cymric_seed(self._state, self._Source(fill), None, ctypes.c_size_t(0)):
            raise Aborted("Cymric has no entropy")

    def draw(self, size: int) -> bytes:
        out = ctypes.create_string_buffer(size)
        if not self._c.cymric_draw(self._state, out, ctypes.c_size_t(size)):
            raise Aborted("Cymric has no entropy")
        return out.raw


class _Text(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t))


class Client:
    def __init__(self, library: Path, username: bytes, realm: bytes, password: bytes) -> None:
        self._c = ctypes.CDLL(str(library.resolve()))
        self._texts = username, realm, password  # the C structure only points to these
        self._login = (_Text * 3)(*(_Text(text, len(text)) for text in self._texts))
        self._expected = ctypes.create_string_buffer(32)

    def enrol(self, salt: bytes) -> bytes:
        verifier = ctypes.create_string_buffer(80)
        _require_ok(self._c.tabby_client_enrol(verifier, self._login, _sized(salt, 16)), "client")
        return verifier.raw

    def respond(self, challenge: bytes, server_key: bytes, random: bytes) -> bytes:
        response = ctypes.create_string_buffer(96)
        given = _sized(challenge, 80), _sized(server_key, 64), _sized(random, 64)
        status = self._c.tabby_client_respond(response, self._expected, self._login, *given)
        _require_ok(status, "client")
        return response.raw

    def finish(self, proof: bytes) -> None:
        _require_ok(self._c.tabby_client_finish(self._expected, _sized(proof, 32)), "client")


class Server:
    """firmware/main.c describes the requests. `cycles` is what the last one took, if counted."""

    def __init__(self, firmware: Path, *, cycles: bool = False) -> None:
        self._chip, self.cycles = emulate(firmware, cycles=cycles), 0

    def _ask(self, request: bytes) -> bytes:
        reply = self._chip.exchange(request)
        self.cycles = int.from_bytes(reply[1:5], "little")
        _require_ok(reply[0], "server")
        return reply[5:]

    def seed(self, entropy: bytes) -> None:
        self._ask(b"S" + _sized(entropy, 64))

    def enrol(self, verifier: bytes, server_key: bytes) -> None:
        self._ask(b"E" + _sized(verifier, 80) + _sized(server_key, 64))

    def challenge(self) -> bytes:
        return self._ask(b"C")

    def finish(self, response: bytes) -> bytes:
        return self._ask(b"R" + _sized(response, 96))
