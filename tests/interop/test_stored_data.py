"""What a server stored with an earlier release still logs in.

Never change or remake a file under `frozen/`. A new format gets a new folder beside the old.
"""

import hashlib
import json
import secrets
from dataclasses import replace
from pathlib import Path

import pytest

from opaquegen.reference import aucpace, opaque
from support.parties import Account, Costs, Refused, log_in

FOLDERS = sorted(Path(__file__).with_name("frozen").iterdir())


class Frozen:
    def __init__(self, folder):
        self.folder = folder
        self.keys = (folder / "server-keys.bin").read_bytes()

    def accounts(self):
        """Each account, with its record and the export key that registration gave."""
        entries = json.loads((self.folder / "accounts.json").read_text(encoding="utf-8"))
        assert entries
        for entry in entries:
            record = (self.folder / entry.pop("record")).read_bytes()
            export_key, costs = bytes.fromhex(entry.pop("export_key")), Costs(**entry.pop("costs"))
            yield Account(costs, **entry), record, export_key


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def frozen(request):
    return Frozen(request.param)


def test_each_record_logs_in_and_gives_its_export_key(ours, frozen):
    for account, record, export_key in frozen.accounts():
        assert ours.server_register_finish(record) == record
        login = log_in(ours, ours, frozen.keys, record, account)
        assert login.session_key == login.server_session_key
        assert login.export_key == export_key


def test_no_other_password_does(ours, frozen):
    account, record, _ = next(frozen.accounts())
    with pytest.raises(Refused):
        log_in(ours, ours, frozen.keys, record, account, replace(account, password="guess"))


def test_the_fake_record_is_answered_and_opens_for_nobody(ours, frozen):
    account, _, _ = next(frozen.accounts())
    record = (frozen.folder / "fake-record.bin").read_bytes()
    state, ke1 = ours.client_login_start(account)
    _, ke2 = ours.server_login_start(ke1, record, frozen.keys, account)
    with pytest.raises(Refused):
        ours.client_login_finish(state, ke2, account)


def test_the_keys_have_the_documented_layout(ours, frozen):
    keys = opaque.ServerKeys.from_bytes(frozen.keys)
    fields = frozen.keys[:64], frozen.keys[64:96], frozen.keys[96:]
    assert (keys.oprf_seed, keys.private_key, keys.public_key) == fields
    assert ours.server_import(frozen.keys) == frozen.keys


def test_each_aucpace_record_logs_in(frozen):
    """In the oracle, which tests/protocols holds the C to."""
    records = json.loads((frozen.folder / "aucpace-records.json").read_text(encoding="utf-8"))
    assert len(records) == 4
    config = aucpace.Config(
        random=secrets.token_bytes,
        password_hash=lambda *inputs: hashlib.sha512(b"".join(inputs)).digest()[:32],
        session_id=bytes(16),
    )
    name, password = b"ada", b"correct horse"
    for record in map(bytes.fromhex, records.values()):
        client, request = aucpace.client_login_start(name, password, config)
        server, challenge = aucpace.server_login_start(request, record, name, config)
        response = aucpace.client_login_respond(client, challenge, name, password, config)
        confirmation, session_key = aucpace.server_login_finish(server, response, config)
        assert aucpace.client_login_finish(client, confirmation) == session_key
