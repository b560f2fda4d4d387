"""Implementations of OPAQUE behind one interface, so that any client can meet any server.

A party takes the C library's step names, and raises `Refused` where that would fail.
"""

import functools
import os
from dataclasses import dataclass
from typing import NamedTuple

from opaquegen.reference import opaque
from opaquegen.reference.errors import ProtocolError
from support.stretching import native_stretch

MOST_RANDOM_BYTES = 128


class Costs(NamedTuple):
    memory_kib: int
    passes: int
    lanes: int


@dataclass(frozen=True)
class Account:
    """All that two parties must agree on. Costs of None mean a peer's default."""

    costs: Costs | None
    name: str = "alice@example.com"
    password: str = "correct horse battery staple"
    client_identity: str = ""
    server_identity: str = ""


class Refused(Exception):
    """`status` is the C library's, or None from a peer."""

    def __init__(self, status=None):
        super().__init__(status)
        self.status = status


class Login(NamedTuple):
    session_key: bytes
    export_key: bytes
    server_session_key: bytes


def register(client, server, keys, account):
    """The record that the server stores, and the client's export key."""
    state, request = client.client_register_start(account)
    response = server.server_register_start(request, keys, account)
    record, export_key = client.client_register_finish(state, response, account)
    return server.server_register_finish(record), export_key


def log_in(client, server, keys, record, account, as_typed=None):
    """`as_typed` is the account as the client has it, if that differs."""
    client_state, ke1 = client.client_login_start(as_typed or account)
    server_state, ke2 = server.server_login_start(ke1, record, keys, account)
    ke3, *client_keys = client.client_login_finish(client_state, ke2, as_typed or account)
    return Login(*client_keys, server.server_login_finish(server_state, ke3))


def refusing(errors):
    def decorate(step):
        @functools.wraps(step)
        def guarded(*arguments):
            try:
                return step(*arguments)
            except errors as error:
                raise Refused(getattr(error, "status", None)) from error

        return guarded

    return decorate


def _identities(account):
    names = "client_identity", "server_identity"
    return {name: getattr(account, name).encode() for name in names}


class Oracle:
    """It stretches with a native Argon2id, which a peer's costs call for."""

    def _config(self, account):
        stretch = account.costs and native_stretch(**account.costs._asdict())
        return opaque.Config(random=os.urandom, stretch=stretch, **_identities(account))

    def server_keygen(self):
        return bytes(opaque.server_keygen(opaque.Config(random=os.urandom)))

    def server_import(self, setup):
        return bytes(opaque.server_import(setup[:64], setup[64:96]))

    def client_register_start(self, account):
        return opaque.client_register_start(account.password.encode(), self._config(account))

    def server_register_start(self, request, keys, account):
        keys = opaque.ServerKeys.from_bytes(keys)
        return opaque.server_register_start(request, account.name.encode(), keys)

    def client_register_finish(self, state, response, account):
        password, config = account.password.encode(), self._config(account)
        record, result = opaque.client_register_finish(state, response, password, config)
        return record, result.export_key

    def server_register_finish(self, record):
        opaque.server_register_finish(record)
        return record

    def client_login_start(self, account):
        return opaque.client_login_start(account.password.encode(), self._config(account))

    def server_login_start(self, ke1, record, keys, account):
        keys, config = opaque.ServerKeys.from_bytes(keys), self._config(account)
        return opaque.server_login_start(ke1, record, account.name.encode(), keys, config)

    @refusing(ProtocolError)
    def client_login_finish(self, state, ke2, account):
        password, config = account.password.encode(), self._config(account)
        ke3, result = opaque.client_login_finish(state, ke2, password, config)
        return ke3, result.session_key, result.export_key

    @refusing(ProtocolError)
    def server_login_finish(self, state, ke3):
        return opaque.server_login_finish(state, ke3)


class Compiled:
    """A tree, running on a device of the runner's."""

    def __init__(self, device):
        self._device = device

    def _call(self, step, *outputs, **arguments):
        result = self._device.call(f"opaque_{step}", **arguments)
        if result.status != 0:
            assert not any(b"".join(result.outputs.values()))
            raise Refused(result.status)
        return [result[name] for name in outputs]

    def _config(self, account):
        return {"random": os.urandom(MOST_RANDOM_BYTES), **_identities(account)}

    def _client(self, account):
        secrets = {"password": account.password.encode(), "stretch": account.costs}
        return self._config(account) | secrets

    def server_keygen(self):
        return self._call("server_keygen", "keys", random=os.urandom(MOST_RANDOM_BYTES))[0]

    def server_import(self, setup):
        parts = {"oprf_seed": setup[:64], "private_key": setup[64:96]}
        return self._call("server_import", "keys", **parts)[0]

    def client_register_start(self, account):
        return self._call("client_register_start", "state", "request", **self._client(account))

    def server_register_start(self, request, keys, account):
        given = {"request": request, "keys": keys, "credential_id": account.name.encode()}
        return self._call("server_register_start", "response", **given)[0]

    def client_register_finish(self, state, response, account):
        given = {"state": state, "response": response, **self._client(account)}
        return self._call("client_register_finish", "record", "export_key", **given)

    def server_register_finish(self, record):
        self._call("server_register_finish", record=record)
        return record

    def client_login_start(self, account):
        return self._call("client_login_start", "state", "ke1", **self._client(account))

    def server_login_start(self, ke1, record, keys, account):
        given = {"ke1": ke1, "record": record, "keys": keys, "credential_id": account.name.encode()}
        return self._call("server_login_start", "state", "ke2", **given, **self._config(account))

    def client_login_finish(self, state, ke2, account):
        given = {"state": state, "ke2": ke2, **self._client(account)}
        return self._call("client_login_finish", "ke3", "session_key", "export_key", **given)

    def server_login_finish(self, state, ke3):
        return self._call("server_login_finish", "session_key", state=state, ke3=ke3)[0]
