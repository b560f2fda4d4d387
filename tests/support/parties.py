"""Lets any OPAQUE client meet any server: the oracle, a tree, or another library.

Each is a `Party`, which the scripts of hil/suites/opaque call by the C library's names.
"""

import os
from dataclasses import dataclass
from typing import NamedTuple
from unittest import mock

from opaquegen.hil.suites.opaque import script
from opaquegen.reference import argon2id
from support.exchanges import OK, OracleDevice
from support.stretching import native_stretch


class Costs(NamedTuple):
    memory_kib: int
    passes: int
    lanes: int


@dataclass(frozen=True)
class Account:
    """All that two parties must agree on. Costs of None mean the other library's default."""

    costs: Costs | None
    name: str = "alice@example.com"
    password: str = "correct horse battery staple"
    client_identity: str = ""
    server_identity: str = ""

    @property
    def arguments(self):
        """What the scripts call these values."""
        return {
            "credential_id": self.name.encode(),
            "password": self.password.encode(),
            "stretch": self.costs,
            "client_identity": self.client_identity.encode(),
            "server_identity": self.server_identity.encode(),
        }


class Refused(Exception):
    """A step failed. `status` is the C library's, or None from another library."""

    def __init__(self, status=None):
        super().__init__(status)
        self.status = status


class Party:
    def __call__(self, operation, /, **arguments):
        """Make one call and return its outputs by name, or raise `Refused`."""
        raise NotImplementedError

    def make_keys(self):
        return script.make_keys(self, os.urandom)

    def import_keys(self, setup):
        parts = {"oprf_seed": setup[:64], "private_key": setup[64:96]}
        return self("opaque_server_import", **parts)["keys"]


class OnDevice(Party):
    def __init__(self, device):
        self._device = device

    def __call__(self, operation, /, **arguments):
        result = self._device.call(operation, **arguments)
        if result.status != OK:
            assert not any(b"".join(result.outputs.values()))
            raise Refused(result.status)
        return result.outputs


class Oracle(OnDevice):
    """It stretches with a native Argon2id, since pure Python is too slow for a browser's costs."""

    def __init__(self):
        super().__init__(OracleDevice())

    def __call__(self, operation, /, **arguments):
        with mock.patch.object(argon2id, "stretch", native_stretch):
            return super().__call__(operation, **arguments)


class Watched:
    """Passes calls on to a party, with `changes` to their arguments, and records them."""

    def __init__(self, party, **changes):
        self._party, self._changes = party, changes
        self.arguments, self.outputs = {}, {}  # arguments by operation; each output's last value

    def __call__(self, operation, /, **arguments):
        arguments |= {name: value for name, value in self._changes.items() if name in arguments}
        self.arguments[operation] = arguments
        outputs = self._party(operation, **arguments)
        self.outputs |= outputs
        return outputs


class Login(NamedTuple):
    session_key: bytes
    server_session_key: bytes
    export_key: bytes


def register(client, server, keys, account):
    """The record that the server stores, and the client's export key."""
    client = Watched(client)
    record = script.register(client, server, os.urandom, keys, **account.arguments)
    return record, client.outputs["export_key"]


def log_in(client, server, keys, record, account, as_typed=None):
    """`as_typed` is the account as the client has it, if that differs."""
    client = Watched(client, **(as_typed or account).arguments)
    session_keys = script.log_in(client, server, os.urandom, record, keys, **account.arguments)
    return Login(*session_keys, client.outputs["export_key"])
