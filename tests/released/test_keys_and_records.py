"""The keys and records that a server stored with release 0.1.0 still log in."""

import secrets
from dataclasses import replace

import pytest

from opaquegen.reference import opaque
from support.exchanges import OK, Lockstep
from support.parties import Account, Compiled, Costs, Oracle, Refused, log_in
from support.released import RELEASE, recorded

STORED = RELEASE / "stored"
KEYS = (STORED / "server-keys.bin").read_bytes()


def accounts():
    """Each account, with its record and the export key that registration gave."""
    entries = recorded("stored/accounts.json")
    assert entries
    for entry in entries:
        record = (STORED / entry.pop("record")).read_bytes()
        export_key, costs = bytes.fromhex(entry.pop("export_key")), Costs(**entry.pop("costs"))
        yield Account(costs, **entry), record, export_key


@pytest.fixture(params=[pytest.param("oracle", marks=pytest.mark.quick), "host_device", "device"])
def ours(request):
    if request.param == "oracle":
        return Oracle()
    return Compiled(request.getfixturevalue(request.param)())


def test_each_record_logs_in_and_gives_its_export_key(ours):
    for account, record, export_key in accounts():
        assert ours.server_register_finish(record) == record
        login = log_in(ours, ours, KEYS, record, account)
        assert login.session_key == login.server_session_key
        assert login.export_key == export_key


def test_no_other_password_does(ours):
    account, record, _ = next(accounts())
    with pytest.raises(Refused):
        log_in(ours, ours, KEYS, record, account, replace(account, password="guess"))


def test_the_fake_record_is_answered_and_opens_for_nobody(ours):
    account, _, _ = next(accounts())
    record = (STORED / "fake-record.bin").read_bytes()
    state, ke1 = ours.client_login_start(account)
    _, ke2 = ours.server_login_start(ke1, record, KEYS, account)
    with pytest.raises(Refused):
        ours.client_login_finish(state, ke2, account)


def test_the_keys_have_the_documented_layout(ours):
    keys = opaque.ServerKeys.from_bytes(KEYS)
    fields = KEYS[:64], KEYS[64:96], KEYS[96:]
    assert (keys.oprf_seed, keys.private_key, keys.public_key) == fields
    assert ours.server_import(KEYS) == KEYS


@pytest.mark.parametrize(
    "kind", ["plain, full", "plain, partial", "strong, full", "strong, partial"]
)
def test_each_aucpace_record_logs_in(host_device, kind):
    """In the C and in the oracle, which `Lockstep` runs side by side."""
    record = bytes.fromhex(recorded("stored/aucpace-records.json")[kind])
    device, user = Lockstep(host_device()), {"username": b"ada", "password": b"correct horse"}

    def call(step, **arguments):
        result = device.call(f"aucpace_{step}", **arguments)
        assert result.status == OK, step
        return result

    def draws():
        return secrets.token_bytes(64)

    # The records were made with SHA-512 of password, username, salt and parameters as their
    # password hash, which is a device's default.
    client = call("client_login_start", random=draws(), **user)
    server = call(
        "server_login_start",
        request=client["request"],
        record=record,
        username=user["username"],
        random=draws(),
    )
    client = call(
        "client_login_respond",
        state=client["state"],
        challenge=server["challenge"],
        random=draws(),
        **user,
    )
    server = call("server_login_finish", state=server["state"], response=client["response"])
    client = call("client_login_finish", state=client["state"], confirmation=server["confirmation"])
    assert client["session_key"] == server["session_key"]
