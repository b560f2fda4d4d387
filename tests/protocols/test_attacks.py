"""Well-formed but false messages: altered, replayed, reflected, or made with a wrong password."""

from functools import partial

import pytest

from opaquegen.reference.cpace import Role
from support.exchanges import (
    AUTH,
    MESSAGE,
    OK,
    SCRIPTS,
    SYMMETRIC,
    cpace,
    flipped,
    honest,
    position,
    run,
    strings_of,
)

every_script = pytest.mark.parametrize("name", SCRIPTS)


def sent_messages(steps):
    """Each message of the login itself: the position of its receiver, its name and its bytes."""
    return [
        (index, argument, message)
        for index, step in enumerate(steps)
        for argument, message in step.call.messages.items()
        if argument != "record" and "register" not in step.call.operation
    ]


def bits_to_flip(message, exhaustive):
    """Every bit, or for a slow oracle a spread of them and both ends of every 32-byte field."""
    size = 8 * len(message)
    if exhaustive:
        return range(size)
    edges = {bit for start in range(0, size, 256) for bit in (start, start + 255) if bit < size}
    return sorted({*range(0, size, 37), *edges, *(size - 1 - bit for bit in edges)})


class Remembering:
    """The C alone, which is quick enough for every bit once unchanged calls are not repeated."""

    def __init__(self, device, steps):
        self._device, self._steps = device, steps

    def call(self, operation, /, **arguments):
        for step in self._steps:
            if (step.call.operation, step.call.arguments) == (operation, arguments):
                return step.result
        return self._device.call(operation, **arguments)


@every_script
def test_no_login_survives_a_flipped_bit(host, name):
    steps = honest(SCRIPTS[name], host)
    device = Remembering(host.device, steps)
    for index, argument, message in sent_messages(steps):
        for bit in range(8 * len(message)):
            last = run(SCRIPTS[name], device, {index: {argument: flipped(message, bit)}})[-1]
            assert last.result.status in (MESSAGE, AUTH), (argument, bit)
            assert not any(b"".join(last.result.outputs.values()))


@every_script
def test_c_and_the_oracle_agree_on_a_flipped_bit(host, name, pytestconfig):
    statuses = set()
    exhaustive = pytestconfig.getoption("exhaustive") or not name.startswith("aucpace")
    for step in honest(SCRIPTS[name], host):
        for argument, message in step.call.messages.items():
            for bit in bits_to_flip(message, exhaustive):
                altered = step.call.changed(**{argument: flipped(message, bit)})
                statuses.add(altered.on(host).status)
    assert {OK, AUTH} <= statuses <= {OK, MESSAGE, AUTH}


def test_a_well_formed_ke1_is_answered_even_if_altered_or_replayed(host):
    steps = honest(SCRIPTS["opaque"], host)
    call = steps[position(steps, "server_login_start")].call
    altered = call.changed(ke1=flipped(call.arguments["ke1"], 8 * 32)).on(host)
    replayed = call.changed(random=bytes(96)).on(host)
    for reply in (altered, replayed):
        assert reply.status == OK
        assert steps[-1].call.changed(state=reply["state"]).on(host).status == AUTH


@every_script
def test_no_login_survives_a_message_from_an_earlier_one(either, name):
    earlier = sent_messages(honest(partial(SCRIPTS[name], seed=1), either))
    for index, argument, message in earlier:
        assert run(SCRIPTS[name], either, {index: {argument: message}})[-1].result.status == AUTH
    everything = {index: {argument: message} for index, argument, message in earlier}
    assert run(SCRIPTS[name], either, everything)[-1].result.status == AUTH


@every_script
def test_no_login_survives_a_field_from_another_of_its_messages(host, name):
    """Each message is replaced in turn by the head and by the tail of every other."""
    messages = sent_messages(honest(SCRIPTS[name], host))
    for index, argument, message in messages:
        for _, _, other in messages:
            size = min(len(message), len(other))
            for forged in {other[:size] + message[size:], message[:-size] + other[-size:]}:
                if forged != message:
                    last = run(SCRIPTS[name], host, {index: {argument: forged}})[-1]
                    assert last.result.status in (MESSAGE, AUTH), argument


def test_an_opaque_client_refuses_its_own_elements(either):
    steps = honest(SCRIPTS["opaque"], either)
    ke1 = steps[position(steps, "client_login_start")].result["ke1"]
    call = steps[position(steps, "client_login_finish")].call
    ke2 = call.arguments["ke2"]
    for reflected in (ke1[:32] + ke2[32:], ke2[:192] + ke1[32:] + ke2[256:]):
        assert call.changed(ke2=reflected).on(either).status == AUTH


@pytest.mark.parametrize("suite", ["x25519", "ristretto255"])
@pytest.mark.parametrize("roles", [SYMMETRIC, (Role.INITIATOR, Role.RESPONDER)])
def test_a_cpace_party_refuses_its_own_share_and_tag(host, suite, roles):
    script = partial(cpace, suite, roles)
    steps = honest(script, host)
    own_message = {"peer_share": steps[0].result["share"], "peer_data": b"from A"}
    assert steps[2].call.changed(**own_message).on(host).status == MESSAGE
    assert steps[6].call.changed(peer_tag=steps[4].result["tag"]).on(host).status == AUTH


def test_a_cpace_reflection_cannot_hide_behind_bit_255(host):
    script = SCRIPTS["cpace-x25519"]
    share = honest(script, host)[0].result["share"]
    changes = {2: {"peer_share": flipped(share, 255), "peer_data": b"from A"}}
    changes[4] = {"peer_data": b"from A"}
    changes[6] = {"peer_tag": run(script, host, changes)[4].result["tag"]}
    steps = run(script, host, changes)
    assert (len(steps), steps[-1].result.status) == (7, AUTH)


@pytest.mark.parametrize("name", ["cpace-x25519", "cpace-ristretto255"])
def test_with_a_wrong_password_cpace_finishes_and_only_confirmation_fails(either, name):
    steps = run(partial(SCRIPTS[name], typed=b"wrong"), either)
    assert steps[2].result["result"][:64] != steps[3].result["result"][:64]
    assert (steps[-1].call.operation, steps[-1].result.status) == ("cpace_confirm_finish", AUTH)


@pytest.mark.parametrize(
    ("name", "refuser"),
    [
        ("opaque", "opaque_client_login_finish"),
        ("aucpace-strong-full", "aucpace_server_login_finish"),
        ("aucpace-plain-partial", "aucpace_server_login_finish"),
    ],
)
@pytest.mark.parametrize("fault", [{"typed": b"wrong"}, {"typed": b""}, {"known": False}], ids=str)
def test_a_wrong_password_and_an_unknown_user_fail_alike(host, name, refuser, fault):
    last = run(partial(SCRIPTS[name], **fault), host)[-1]
    assert (last.call.operation, last.result.status) == (refuser, AUTH)


@every_script
def test_the_two_sides_must_agree_on_every_string(host, name):
    script = partial(SCRIPTS[name], **dict.fromkeys(strings_of(name), b"agreed"))
    receiver = sent_messages(steps := honest(script, host))[0][0]
    # CPace takes in its channel only when it starts.
    for index in {receiver, 0} if name.startswith("cpace") else {receiver}:
        unused = {"channel_id"} if "peer_share" in steps[index].call.arguments else set()
        unused |= {"associated_data"} if index == 0 else set()
        for string in steps[index].call.arguments.keys() & set(strings_of(name)) - unused:
            last = run(script, host, {index: {string: b"other"}})[-1]
            assert last.result.status == AUTH, string
