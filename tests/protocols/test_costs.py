"""Modelled cycles reveal no secret, long strings need no more stack, unused code costs no flash."""

from functools import partial

import pytest

from opaquegen.hil.image import Image
from opaquegen.hil.kit.inputs import overwrite
from opaquegen.hil.suites import SUITES
from opaquegen.hil.suites.aucpace import script as aucpace_script
from opaquegen.hil.suites.cpace import script as cpace_script
from opaquegen.hil.suites.opaque import script as opaque_script
from opaquegen.reference import envelope, opaque, oprf
from opaquegen.reference.aucpace import Augmentation, SaltKind
from opaquegen.reference.field import P
from opaquegen.reference.hashing import hkdf_extract
from support.exchanges import AUTH, flipped, honest, position, run

PASSWORD = b"correct horse"
SCRIPTS = {
    "opaque": partial(opaque_script.exchange, password=PASSWORD),
    "cpace-x25519": partial(
        cpace_script.exchange, password=PASSWORD, suite="x25519", roles=cpace_script.SYMMETRIC
    ),
    "aucpace-plain-partial": partial(
        aucpace_script.exchange,
        password=PASSWORD,
        salt_kind=SaltKind.PLAIN,
        augmentation=Augmentation.PARTIAL,
    ),
}

MASKED_PART = range(8 * 64, 8 * 192)


@pytest.fixture(scope="module")
def timed(device):
    return device("cortex-m4", cycles=True)


def refusal_cycles(calls, timed):
    """States have one layout in all trees, so calls prepared on the host run here too."""
    results = [call.on(timed) for call in calls]
    assert {result.status for result in results} == {AUTH}
    assert all(result.cycles for result in results)
    return {result.cycles for result in results}


def ke2_sealing(server_public_key, steps):
    """The KE2 of a server that knows the password, with this key in a correctly sealed envelope."""
    server = steps[position(steps, "server_login_start")]
    account = server.call.arguments
    key = opaque.derive_oprf_key(account["keys"][:64], account["credential_id"])
    secret = hkdf_extract(b"", oprf.evaluate(key, PASSWORD) * 2)
    nonce = account["record"][96:128]
    tag = envelope.derive_credentials(secret, nonce, server_public_key, b"", b"").auth_tag
    ke2 = server.result["ke2"]
    masked = envelope.mask(account["record"][32:96], ke2[32:64], server_public_key + nonce + tag)
    return overwrite(ke2, 64, masked)


def test_wrong_passwords_and_faults_under_the_mask_take_equal_time(host, timed):
    steps = honest(SCRIPTS["opaque"], host)
    finish = steps[position(steps, "client_login_finish")].call
    ke2 = finish.arguments["ke2"]
    assert ke2_sealing(steps[0].result["keys"][96:], steps) == ke2

    faults = [{"typed": flipped(PASSWORD, bit)} for bit in (0, 50, 100)] + [{"known": False}]
    calls = [run(partial(SCRIPTS["opaque"], **fault), host)[-1].call for fault in faults]
    calls += [finish.changed(ke2=flipped(ke2, MASKED_PART[bit])) for bit in (0, 255, 256, 512, -1)]
    for bad_key in (bytes(32), P.to_bytes(32, "little"), b"\1" + bytes(31)):
        calls.append(finish.changed(ke2=ke2_sealing(bad_key, steps)))

    assert {call.on(host).status for call in calls} == {AUTH}
    assert len(refusal_cycles(calls, timed)) == 1


@pytest.mark.parametrize("name", ["cpace-x25519", "aucpace-plain-partial"])
def test_wrong_passwords_fail_in_equal_time(host, timed, name):
    scripts = [partial(SCRIPTS[name], typed=flipped(PASSWORD, bit)) for bit in (0, 50, 100)]
    assert len(refusal_cycles([run(script, host)[-1].call for script in scripts], timed)) == 1


@pytest.mark.parametrize("name", ["opaque", "aucpace-plain-partial"])
def test_a_server_answers_an_unknown_user_in_the_time_of_a_known_one(host, timed, name):
    runs = [run(partial(SCRIPTS[name], known=known), host) for known in (True, False)]
    known, unknown = (steps[position(steps, "server_login_start")].call for steps in runs)
    assert known.arguments["record"] != unknown.arguments["record"]
    assert known.on(timed).cycles == unknown.on(timed).cycles > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "names"),
    [
        (opaque_script.exchange, opaque_script.STRINGS),
        # Not the symmetric setting, whose path depends on which share sorts first.
        (partial(cpace_script.exchange, suite="x25519"), cpace_script.STRINGS),
        (
            partial(
                aucpace_script.exchange, salt_kind=SaltKind.STRONG, augmentation=Augmentation.FULL
            ),
            aucpace_script.STRINGS,
        ),
    ],
    ids=["opaque", "cpace", "aucpace"],
)
def test_stack_use_does_not_grow_with_the_strings(device, script, names):
    unwiped = device("cortex-m4", wipe=False)  # wiping covers a fixed depth, which hides growth

    def stack_use(size):
        strings = dict.fromkeys(names, b"s" * size)
        return [step.result.stack for step in honest(partial(script, **strings), unwiped)]

    assert stack_use(4099) == stack_use(259)


@pytest.mark.parametrize("profile", ["fast", pytest.param("small", marks=pytest.mark.slow)])
def test_the_rest_of_a_tree_adds_no_byte_to_a_program_that_uses_only_opaque(
    arm_build, tmp_path, profile
):
    """The rest is all other parts, and the self-tests."""
    whole, alone = (arm_build("cortex-m4", profile, **only) for only in ({}, {"only": ("opaque",)}))
    used = [operation.function for operation in SUITES.named("opaque").operations.values()]
    needed = [path for path in alone.objects if "self_test" not in path.name]
    assert len(needed) < len(alone.objects) < len(whole.objects)

    with_the_rest = Image(whole.toolchain.link(whole.objects, tmp_path / "whole.elf", keep=used))
    without = Image(whole.toolchain.link(needed, tmp_path / "alone.elf", keep=used))
    assert with_the_rest.sizes == without.sizes
    assert with_the_rest.flash == without.flash
