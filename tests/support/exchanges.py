"""Whole exchanges of each protocol as scripts of calls, and the means to run and disturb them.

A script is a generator: it yields a `Call` and is sent its result.
"""

import copy
import random
from dataclasses import dataclass
from functools import partial

from opaquegen.hil.operations import OPERATIONS
from opaquegen.reference.aucpace import SaltKind
from opaquegen.reference.cpace import Role
from opaquegen.reference.exchange import State

OK, ARGUMENT, STATE, RANDOM, STRETCH, MESSAGE, AUTH = range(0, -7, -1)

PASSWORD = b"correct horse"
MESSAGES = {
    *("request", "response", "record", "ke1", "ke2", "ke3"),
    *("peer_share", "peer_tag", "challenge", "confirmation"),
}


class Call:
    def __init__(self, operation, /, **arguments):
        self.operation, self.arguments = operation, arguments

    def __repr__(self):
        return self.operation

    def changed(self, **arguments):
        return Call(self.operation, **self.arguments | arguments)

    def on(self, device, **options):
        return device.call(self.operation, **self.arguments, **options)

    @property
    def messages(self):
        return {name: value for name, value in self.arguments.items() if name in MESSAGES}


@dataclass(frozen=True)
class Step:
    call: Call
    result: object


class Lockstep:
    """A device whose every call is held against the oracle: status, outputs and state.

    After a failure all outputs and the state must be zero. Answers are remembered, so running a
    script again costs only the calls that changed.
    """

    def __init__(self, device, misalign=0):
        self.device, self._misalign = device, misalign
        self._oracle_states, self._results = {}, {}

    def call(self, operation, /, **arguments):
        key = operation, *sorted(arguments.items())
        if key not in self._results:
            self._results[key] = self._compare(operation, arguments)
        return self._results[key]

    def _compare(self, operation, arguments):
        result = self.device.call(operation, misalign=self._misalign, **arguments)
        if "state" in arguments:
            state = self._oracle_states.get(arguments["state"], State())
            arguments = arguments | {"state": copy.copy(state)}
        expected = OPERATIONS[operation].expect(arguments)

        assert result.status == expected.status, operation
        for name, value in result.outputs.items():
            if name != "state":
                assert value == expected.outputs.get(name, bytes(len(value))), (operation, name)
            elif state := expected.outputs.get(name):
                self._oracle_states[value] = state
            else:
                assert not any(value), f"{operation} left its state unwiped"
                assert result.status == OK or not arguments.get("state"), "so did the oracle"
        return result


def run(script, device, changes=None):
    """The steps of `script` up to its first failure. `changes` maps a position to new arguments."""
    steps, calls, result = [], script(), None
    while not steps or result.status == OK:
        try:
            call = calls.send(result)
        except StopIteration:
            break
        call = call.changed(**(changes or {}).get(len(steps), {}))
        result = call.on(device)
        steps.append(Step(call, result))
    return steps


def honest(script, device):
    steps = run(script, device)
    assert steps[-1].result.status == OK, steps[-1].call
    return steps


def position(steps, operation):
    """Where the first call comes whose name ends in `operation`."""
    return next(i for i, step in enumerate(steps) if step.call.operation.endswith(operation))


def opaque(seed=0, password=PASSWORD, typed=None, credential_id=b"ada", known=True, **strings):
    """Set-up, registration, and a login with `typed`. `seed` decides only the login's draws."""
    draw = random.Random("registration").randbytes
    keys = (yield Call("opaque_server_keygen", random=draw(96)))["keys"]
    yield Call("opaque_server_import", oprf_seed=keys[:64], private_key=keys[64:96])
    fake = (yield Call("opaque_server_fake_record", random=draw(96)))["record"]
    account = {"credential_id": credential_id, "keys": keys}

    client = yield Call("opaque_client_register_start", password=password, random=draw(64))
    server = yield Call("opaque_server_register_start", request=client["request"], **account)
    client = yield Call(
        "opaque_client_register_finish",
        state=client["state"],
        response=server["response"],
        password=password,
        random=draw(32),
        stretch="identity",
        **strings,
    )
    yield Call("opaque_server_register_finish", record=client["record"])
    account["record"] = client["record"] if known else fake

    draw, typed = random.Random(seed).randbytes, password if typed is None else typed
    client = yield Call("opaque_client_login_start", password=typed, random=draw(128))
    server = yield Call(
        "opaque_server_login_start", ke1=client["ke1"], random=draw(96), **account, **strings
    )
    client = yield Call(
        "opaque_client_login_finish",
        state=client["state"],
        ke2=server["ke2"],
        password=typed,
        stretch="identity",
        **strings,
    )
    server = yield Call("opaque_server_login_finish", state=server["state"], ke3=client["ke3"])
    assert server["session_key"] == client["session_key"]


def cpace(
    suite,
    roles=(Role.INITIATOR, Role.RESPONDER),
    seed=0,
    password=PASSWORD,
    typed=None,
    associated_data=b"from A",
    **strings,
):
    """An exchange between A, who has `password`, and B, who has `typed`, with confirmation."""
    draw, typed = random.Random(seed).randbytes, password if typed is None else typed
    start, finish = f"cpace_{suite}_start", f"cpace_{suite}_finish"
    config_a = {"role": roles[0], "associated_data": associated_data, **strings}
    config_b = {"role": roles[1], "associated_data": b"from B", **strings}

    a = yield Call(start, password=password, random=draw(32), **config_a)
    b = yield Call(start, password=typed, random=draw(32), **config_b)
    config_a["peer_data"], config_b["peer_data"] = b"from B", associated_data
    end_a = yield Call(finish, state=a["state"], peer_share=b["share"], **config_a)
    end_b = yield Call(finish, state=b["state"], peer_share=a["share"], **config_b)

    a = yield Call("cpace_confirm_start", result=end_a["result"], **config_a)
    b = yield Call("cpace_confirm_start", result=end_b["result"], **config_b)
    end_a = yield Call("cpace_confirm_finish", state=a["state"], peer_tag=b["tag"])
    end_b = yield Call("cpace_confirm_finish", state=b["state"], peer_tag=a["tag"])
    assert end_a["session_key"] == end_b["session_key"]


def aucpace(
    salt_kind,
    partial,
    seed=0,
    password=PASSWORD,
    typed=None,
    username=b"ada",
    known=True,
    **strings,
):
    """Registration, and a login with `typed`. `seed` decides only the login's draws."""
    draw = random.Random("registration").randbytes
    policy = {"salt_kind": salt_kind, "parameters": b"sixteen bytes ok", "username": username}
    hashing = {"password_hash": "sha512"}
    made = yield Call(
        "aucpace_client_register", password=password, random=draw(32), **hashing, **policy
    )
    record = made["record"]
    if partial:
        made = yield Call("aucpace_server_make_partial", record=record, random=draw(32))
        record = made["partial"]
    yield Call("aucpace_server_check_record", record=record)
    fake = yield Call(
        "aucpace_server_fake_record",
        database_seed=draw(32),
        augmentation=record[0],
        random=draw(64),
        **policy,
    )

    draw = random.Random(seed).randbytes
    user = {"username": username, "password": password if typed is None else typed, **strings}
    client = yield Call("aucpace_client_login_start", random=draw(32), **user)
    server = yield Call(
        "aucpace_server_login_start",
        request=client["request"],
        record=record if known else fake["record"],
        username=username,
        random=draw(32 if partial else 64),
        **strings,
    )
    client = yield Call(
        "aucpace_client_login_respond",
        state=client["state"],
        challenge=server["challenge"],
        random=draw(32),
        **hashing,
        **user,
    )
    server = yield Call(
        "aucpace_server_login_finish", state=server["state"], response=client["response"], **strings
    )
    client = yield Call(
        "aucpace_client_login_finish", state=client["state"], confirmation=server["confirmation"]
    )
    assert server["session_key"] == client["session_key"]


SYMMETRIC = (Role.SYMMETRIC, Role.SYMMETRIC)

# Between them these reach every function and every path of an honest exchange.
SCRIPTS = {
    "opaque": opaque,
    "cpace-x25519": partial(cpace, "x25519", SYMMETRIC),
    "cpace-ristretto255": partial(cpace, "ristretto255"),
    "aucpace-strong-full": partial(aucpace, SaltKind.STRONG, False),
    "aucpace-plain-partial": partial(aucpace, SaltKind.PLAIN, True),
}

_STRINGS = {
    "opaque": ("password", "credential_id", "context", "client_identity", "server_identity"),
    "cpace": ("password", "channel_id", "session_id", "associated_data"),
    "aucpace": ("password", "username", "channel_id", "session_id"),
}


def strings_of(name):
    """The arguments of variable length that the script of this name takes."""
    return _STRINGS[name.partition("-")[0]]


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")
