"""Cuts the example server's power in every write and erase of its flash.

The server runs on this machine, over the model of flash in `host_board.c`. Its random bytes repeat,
so each client is recorded once, and then replayed at no cost.
"""

import itertools
import struct

import pytest

from support.example_server import BLANK_FLASH, MAX_ATTEMPTS, begin_login, client
from support.stm32_flash import SECTOR_SIZE

SNAPSHOT_WORDS = 140
ATTEMPT, SUCCESS = struct.pack("<I", 0xFFFF_0000), struct.pack("<I", 0x0000_FFFF)
STATUS = client.lines_for(b"0000S")
TEARS = [
    "some-bits",
    *(pytest.param(t, marks=pytest.mark.slow) for t in ("nothing", "only-the-log")),
]


def enrol(password):
    return lambda line: client.enrol(line, "alice", password)


def log_in(password):
    return lambda line: client.log_in(line, "alice", password)


def change_password(line):
    client.log_in(line, "alice", b"right").change_password(b"new")


def record_only(host, act, button=False):
    """Record a client, and undo what it did to the flash."""
    before = host.flash_file.read_bytes()
    written = host.record(act, button)
    host.flash_file.write_bytes(before)
    return written


def each_cut(host, written, tear, button=False):
    """Replay a client with a cut at each operation in turn. Yields the replies that it had got."""
    before = host.flash_file.read_bytes()
    for cut in itertools.count(1):
        host.flash_file.write_bytes(before)
        replies, was_cut = host.replay(written, button=button, cut=cut, tear=tear)
        yield replies
        if not was_cut:
            assert cut > SNAPSHOT_WORDS
            return


def logs_in(host, recorded_login):
    return host.replay(recorded_login)[0][-1] == b"+"


def attempts(host):
    [(accepted, _, left)], _ = host.replay(STATUS)
    assert accepted == ord("+")
    return MAX_ATTEMPTS - left


def fill_log(host, free_words, last_entries):
    content = bytearray(host.flash_file.read_bytes())
    start = content.index(b"alice") // SECTOR_SIZE * SECTOR_SIZE
    log = slice(start + 4 * SNAPSHOT_WORDS, start + SECTOR_SIZE)
    entries = SUCCESS * (SECTOR_SIZE // 4) + last_entries + b"\xff" * 4 * free_words
    content[log] = entries[log.start - log.stop :]
    host.flash_file.write_bytes(content)


@pytest.fixture
def old_login(host):
    """Enrols the password "right", and is a recorded login with it."""
    host.record(enrol(b"right"), button=True)
    return record_only(host, log_in(b"right"))


def working_password(host, logins):
    before = host.flash_file.read_bytes()
    works = []
    for password, login in logins.items():
        host.flash_file.write_bytes(before)
        works += [password] * logs_in(host, login)
    [password] = works
    return password


@pytest.mark.parametrize("tear", TEARS)
@pytest.mark.parametrize("button", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_old_or_the_new_password_works(host, old_login, tear, button):
    before = host.flash_file.read_bytes()
    change = host.record(enrol(b"new") if button else change_password, button)
    logins = {b"right": old_login, b"new": host.record(log_in(b"new"))}
    host.flash_file.write_bytes(before)
    seen = [working_password(host, logins) for _ in each_cut(host, change, tear, button)]
    # The new password takes over at one moment, which is before the device confirms the change.
    assert seen == sorted(seen, reverse=True)
    assert (seen[0], seen[-2]) == (b"right", b"new")


@pytest.mark.parametrize("tear", TEARS)
def test_an_attempt_is_never_forgotten(host, old_login, tear):
    fill_log(host, free_words=1, last_entries=ATTEMPT)
    guesses = record_only(host, lambda line: [begin_login(line) for _ in range(3)])
    for ke2s in each_cut(host, guesses, tear):
        assert 1 + len(ke2s) <= attempts(host) <= 2 + len(ke2s)
        assert logs_in(host, old_login)


@pytest.mark.slow
@pytest.mark.parametrize("tear", TEARS)
def test_a_success_that_fills_the_log_clears_the_count_or_leaves_it(host, old_login, tear):
    fill_log(host, free_words=1, last_entries=ATTEMPT * 2)
    for replies in each_cut(host, old_login, tear):
        assert attempts(host) in [(2, 3), (3, 0), (0,)][len(replies)]
        assert logs_in(host, old_login)


@pytest.mark.slow
@pytest.mark.parametrize("tear", TEARS)
def test_a_cut_in_the_first_start_is_mended_by_the_button(host, tear):
    assert host.flash_file.read_bytes() == BLANK_FLASH
    for _ in each_cut(host, b"", tear):
        assert host.replay(STATUS, button=True)[0] == [bytes([ord("+"), True, MAX_ATTEMPTS])]


def test_damage_does_not_bring_back_a_snapshot_that_a_cut_left_behind(host, old_login):
    old = host.flash_file.read_bytes()
    host.record(change_password)
    both = bytes(a & b for a, b in zip(old, host.flash_file.read_bytes(), strict=True))
    host.flash_file.write_bytes(both)
    host.record(begin_login)
    host.flash_file.write_bytes(host.flash_file.read_bytes().replace(b"alice", b"alicd", 1))
    assert host.replay(STATUS)[0] == [b"-no keys"]
