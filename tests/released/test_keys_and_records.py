"""The keys and records that a server stored with release 0.1.0 still log in."""

import secrets
from dataclasses import replace

import pytest

from opaquegen.hil.suites.aucpace import script as aucpace
from opaquegen.hil.suites.opaque_hybrid import functions as hybrid
from opaquegen.reference import opaque
from support.exchanges import AUTH, Lockstep
from support.parties import Account, Costs, OnDevice, Oracle, Refused, Watched, log_in
from support.released import RELEASE, recorded

STORED = RELEASE / "stored"
KEYS = (STORED / "server-keys.bin").read_bytes()
IDENTITIES = ("client_identity", "server_identity")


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
    return OnDevice(request.getfixturevalue(request.param)())


def test_each_record_logs_in_and_gives_its_export_key(ours):
    for account, record, export_key in accounts():
        ours("opaque_server_register_finish", record=record)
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
    server = Watched(ours)
    with pytest.raises(Refused) as refused:
        log_in(ours, server, KEYS, record, account)
    assert "ke2" in server.outputs and refused.value.status == AUTH


def test_the_keys_have_the_documented_layout(ours):
    keys = opaque.ServerKeys.from_bytes(KEYS)
    fields = KEYS[:64], KEYS[64:96], KEYS[96:]
    assert (keys.oprf_seed, keys.private_key, keys.public_key) == fields
    assert ours.import_keys(KEYS) == KEYS


@pytest.mark.parametrize(
    "kind", ["plain, full", "plain, partial", "strong, full", "strong, partial"]
)
def test_each_aucpace_record_logs_in(host_device, kind):
    """In the C and in the oracle, which `Lockstep` runs side by side."""
    record = bytes.fromhex(recorded("stored/aucpace-records.json")[kind])
    party = OnDevice(Lockstep(host_device()))
    # The records' password hash is SHA-512 of password, username, salt and parameters.
    user = {"username": b"ada", "password": b"correct horse", "password_hash": "sha512"}
    client_key, server_key = aucpace.log_in(party, party, secrets.token_bytes, record, **user)
    assert client_key == server_key != bytes(64)


def test_each_record_serves_a_hybrid_login(host_device):
    party = OnDevice(Lockstep(host_device()))
    for account, record, export_key in accounts():
        user = {"password": account.password.encode(), "stretch": tuple(account.costs)}
        config = {name: getattr(account, name).encode() for name in IDENTITIES}
        asked = party(hybrid.CLIENT_START, random=secrets.token_bytes(192), **user, **config)
        stored = {"record": record, "credential_id": account.name.encode(), "keys": KEYS}
        stored["random"] = secrets.token_bytes(128)
        answered = party(hybrid.SERVER_START, ke1=asked["ke1"], **stored, **config)
        proved = party(
            hybrid.CLIENT_FINISH, state=asked["state"], ke2=answered["ke2"], **user, **config
        )
        accepted = party(hybrid.SERVER_FINISH, state=answered["state"], ke3=proved["ke3"])
        assert accepted["session_key"] == proved["session_key"]
        assert proved["export_key"] == export_key
