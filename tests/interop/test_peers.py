"""Registration and login with opaque-ke-py and @serenity-kit/opaque, in both roles."""

from dataclasses import replace

import opaque_ke_py
import pytest

from support.exchanges import AUTH
from support.parties import Account, Costs, Refused, Watched, log_in, register

# Costs that a device can afford. opaque-ke-py's client keeps to its own.
ACCOUNT = Account(Costs(16, 2, 2), name="žofie", password="pässwörd 密码 🔑")


def assert_logs_in(client, server, keys, registration, account):
    record, export_key = registration
    login = log_in(client, server, keys, record, account)
    assert len(login.session_key) == 64
    assert login.session_key == login.server_session_key
    assert login.export_key == export_key


def assert_work_together(client, server, account):
    keys = server.make_keys()
    assert_logs_in(client, server, keys, register(client, server, keys, account), account)


def refusal(client, server, as_typed, account=ACCOUNT):
    keys = server.make_keys()
    record, _ = register(client, server, keys, account)
    with pytest.raises(Refused) as refused:
        log_in(client, server, keys, record, account, as_typed)
    return refused.value.status


def test_our_client_with_their_server(ours, peer):
    assert_work_together(ours, peer, ACCOUNT)


def test_their_client_with_our_server(ours, peer):
    assert_work_together(peer, ours, ACCOUNT)


def test_an_empty_password_and_name(ours, peer):
    account = replace(ACCOUNT, name="", password="")
    assert_work_together(ours, peer, account)
    assert_work_together(peer, ours, account)


@pytest.mark.parametrize(("client", "server"), [("Žofie", "lock-7"), ("Žofie", ""), ("", "lock-7")])
def test_identities(ours, serenity, client, server):
    account = replace(ACCOUNT, client_identity=client, server_identity=server)
    assert_work_together(ours, serenity, account)
    assert_work_together(serenity, ours, account)


def test_a_record_made_by_either_client_serves_the_other(ours, serenity):
    keys = ours.make_keys()
    for maker, user in ((ours, serenity), (serenity, ours)):
        assert_logs_in(user, ours, keys, register(maker, ours, keys, ACCOUNT), ACCOUNT)


def test_the_documented_costs_match_a_peer_at_its_defaults(ours_with_memory, peer):
    ours, keys = ours_with_memory, peer.make_keys()
    registration = register(peer, peer, keys, replace(ACCOUNT, costs=None))
    assert_logs_in(ours, peer, keys, registration, replace(ACCOUNT, costs=peer.default_costs))


def test_opaque_ke_logs_in_with_a_record_that_we_made(ours_with_memory, opaque_ke):
    account, keys = replace(ACCOUNT, costs=opaque_ke.default_costs), opaque_ke.make_keys()
    registration = register(ours_with_memory, opaque_ke, keys, account)
    assert_logs_in(opaque_ke, opaque_ke, keys, registration, account)


def test_our_server_takes_over_their_setup_and_records(ours, peer):
    setup = peer.make_keys()
    registration = register(peer, peer, setup, ACCOUNT)
    assert_logs_in(peer, ours, ours.import_keys(setup), registration, ACCOUNT)


def test_the_warning_about_opaque_kes_public_key_still_holds():
    setup = opaque_ke_py.server_setup()
    assert setup.get_public_key() == setup.to_bytes()


def test_a_wrong_password_fails(ours, peer):
    mistyped = replace(ACCOUNT, password="passwörd 密码 🔑")
    assert refusal(ours, peer, mistyped) == AUTH
    assert refusal(peer, ours, mistyped) is None


@pytest.mark.parametrize(
    "change",
    [
        {"costs": Costs(24, 2, 2)},
        {"costs": Costs(16, 1, 2)},
        {"costs": Costs(16, 2, 1)},
        {"server_identity": "lock-8"},
    ],
    ids=["memory", "passes", "lanes", "identity"],
)
def test_unequal_settings_look_like_a_wrong_password(ours, serenity, change):
    assert refusal(ours, serenity, replace(ACCOUNT, **change)) == AUTH
    assert refusal(serenity, ours, replace(ACCOUNT, **change)) is None


def test_a_record_at_opaque_kes_costs_refuses_a_device_at_its_own(ours, opaque_ke):
    keys = opaque_ke.make_keys()
    record, _ = register(opaque_ke, opaque_ke, keys, ACCOUNT)
    with pytest.raises(Refused) as refused:
        log_in(ours, opaque_ke, keys, record, ACCOUNT)
    assert refused.value.status == AUTH


def test_our_server_refuses_the_ke3_of_another_login(ours, peer):
    keys = ours.make_keys()
    record, _ = register(peer, ours, keys, ACCOUNT)
    client, server = Watched(peer), Watched(ours)
    log_in(client, server, keys, record, ACCOUNT)
    same_ke1 = server.arguments["opaque_server_login_start"] | {"random": bytes(range(96))}
    second_state = ours("opaque_server_login_start", **same_ke1)["state"]
    with pytest.raises(Refused) as refused:
        ours("opaque_server_login_finish", state=second_state, ke3=client.outputs["ke3"])
    assert refused.value.status == AUTH
