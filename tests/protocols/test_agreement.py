"""Honest exchanges: C gives the oracle's bytes at every step, whatever the inputs."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.reference import scalar
from opaquegen.reference.aucpace import Augmentation, SaltKind
from opaquegen.reference.aucpace25519 import COFACTOR
from opaquegen.reference.cpace import Role
from opaquegen.reference.hashing import sha512
from opaquegen.reference.known_answers.cpace import X25519_NOT_LOW_ORDER
from support.exchanges import (
    ARGUMENT,
    OK,
    RANDOM,
    SCRIPTS,
    SYMMETRIC,
    Call,
    Lockstep,
    aucpace,
    cpace,
    honest,
    position,
    run,
    strings_of,
)

every_script = pytest.mark.parametrize("name", SCRIPTS)

EDGES = [0, 1, 2, 8, scalar.ORDER - 1, scalar.ORDER, scalar.ORDER + 1, 2**252, 2**255, 2**256 - 1]
random_fields = st.sampled_from([n.to_bytes(32, "little") for n in EDGES]) | st.binary(
    min_size=32, max_size=32
)


@every_script
@pytest.mark.parametrize(
    ("target", "profile", "examples"), [("portable", "fast", 6), ("cortex-m4", "fast", 3)]
)
def test_any_strings_and_draws(device_for, host, name, target, profile, examples):
    device = device_for(target, profile)
    tapes = {
        index: len(step.call.arguments["random"]) // 32
        for index, step in enumerate(honest(SCRIPTS[name], host))
        if "random" in step.call.arguments
    }

    @settings(max_examples=examples)
    @given(
        strings=st.fixed_dictionaries(dict.fromkeys(strings_of(name), st.binary(max_size=300))),
        draws=st.fixed_dictionaries(
            {i: st.tuples(*[random_fields] * size).map(b"".join) for i, size in tapes.items()}
        ),
        misalign=st.integers(0, 3),
    )
    def agree(strings, draws, misalign):
        changes = {index: {"random": tape} for index, tape in draws.items()}
        lockstep = Lockstep(device, misalign)
        last = run(partial(SCRIPTS[name], **strings), lockstep, changes)[-1]
        # A zero scalar is refused, and so are two CPace parties who draw equivalent ones.
        assert last.result.status in (OK, RANDOM) or "peer_share" in last.call.arguments

    agree()


@every_script
@pytest.mark.parametrize(
    ("target", "profile"),
    [(target, profile) for target in ("portable", "cortex-m4") for profile in ("fast", "small")]
    + [("cortex-m4f", "fast")],
)
def test_every_tree_takes_buffers_at_odd_addresses(device_for, name, target, profile):
    strings = dict.fromkeys(strings_of(name), b"an odd string")
    honest(partial(SCRIPTS[name], **strings), Lockstep(device_for(target, profile), misalign=3))


@every_script
@pytest.mark.parametrize("size", [0, 1, 65535])
def test_the_shortest_and_longest_strings(host, name, size):
    honest(partial(SCRIPTS[name], **dict.fromkeys(strings_of(name), b"s" * size)), host)


@every_script
def test_a_string_of_65536_bytes_is_refused_by_every_step_that_takes_it(host, name):
    strings = dict.fromkeys(strings_of(name), b"s")
    for step in honest(partial(SCRIPTS[name], **strings), host):
        for string in step.call.arguments.keys() & {*strings, "peer_data"}:
            assert step.call.changed(**{string: bytes(65536)}).on(host).status == ARGUMENT


@every_script
def test_lengths_around_block_boundaries(host, name, pytestconfig):
    """Fields before a string shift its boundaries, so C logs in at every length past two blocks.

    The oracle joins in where a password meets one: in the OPRF's two hashes (67), in the first
    block of CPace (108, 117) and of AuCPace (116), and where LEB128 gains a byte (128, 16384).
    """
    compared = {67, 68, 108, 109, 110, 116, 117, 118, 119, 127, 128, 16383, 16384}
    for size in {*range(260), *compared}:
        script = partial(SCRIPTS[name], **dict.fromkeys(strings_of(name), b"s" * size))
        with_oracle = size in compared or pytestconfig.getoption("exhaustive")
        honest(script, host if with_oracle else host.device)


@pytest.mark.parametrize("suite", ["x25519", "ristretto255"])
@pytest.mark.parametrize("roles", [SYMMETRIC, (Role.RESPONDER, Role.INITIATOR)])
def test_cpace_in_the_other_settings(either, suite, roles):
    honest(partial(cpace, suite, roles), either)


@pytest.mark.parametrize(("salt_kind", "fixed"), [(SaltKind.PLAIN, False), (SaltKind.STRONG, True)])
def test_aucpace_with_the_other_records(either, salt_kind, fixed):
    honest(partial(aucpace, salt_kind, fixed), either)


def test_an_imported_aucpace_entry_logs_in(either):
    script = partial(aucpace, SaltKind.PLAIN, False)
    registered = honest(script, either)[0]
    user, salt = registered.call.arguments, registered.call.arguments["random"]
    stored = sha512(user["password"] + user["username"] + salt + user["parameters"])[:32]
    entry = Call("aucpace_server_import", salt=salt, hash=stored, parameters=user["parameters"])
    assert entry.on(either)["record"] == registered.result["record"]


@pytest.mark.parametrize("augmentation", Augmentation)
def test_a_fake_aucpace_record_shows_the_same_for_one_name_only(host, augmentation):
    def shown(username, database_seed, random):
        record = host.call(
            "aucpace_server_fake_record",
            username=username,
            database_seed=database_seed * 32,
            augmentation=augmentation,
            salt_kind=SaltKind.PLAIN,
            random=random * 64,
        )["record"]
        assert host.call("aucpace_server_check_record", record=record).status == OK
        return record[:50] + record[82:]

    assert shown(b"eve", b"a", b"1") == shown(b"eve", b"a", b"2")
    assert shown(b"bob", b"a", b"1") != shown(b"eve", b"a", b"1") != shown(b"eve", b"b", b"1")


def test_aucpace_unblinds_when_the_inverse_needs_256_bits(either):
    def blind_for(inverse):
        clamped = COFACTOR * scalar.invert(COFACTOR**2 * inverse)
        return clamped.to_bytes(32, "little") if clamped >> 254 == 1 else None

    script = SCRIPTS["aucpace-strong-full"]
    start = position(honest(script, either), "client_login_start")
    blind = next(filter(None, map(blind_for, range(2**252, scalar.ORDER))))
    assert run(script, either, {start: {"random": blind}})[-1].result.status == OK


def test_cpace_accepts_the_points_that_only_look_weak(host):
    finish = honest(SCRIPTS["cpace-x25519"], host)[2].call
    for point in X25519_NOT_LOW_ORDER:
        assert finish.changed(peer_share=point).on(host).status == OK
