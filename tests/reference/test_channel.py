"""The oracle's channel, and the known answers of its cipher."""

from dataclasses import replace

import pytest

from opaquegen.reference import chacha20poly1305, channel
from opaquegen.reference.channel import Role
from opaquegen.reference.errors import ArgumentError, AuthError, MessageError, StateError
from opaquegen.reference.known_answers.chacha20poly1305 import BLOCKS, MACS, SEALED

pytestmark = pytest.mark.quick

KEY = bytes(range(64))


@pytest.fixture
def ends():
    return channel.start(Role.CLIENT, KEY), channel.start(Role.SERVER, KEY)


def test_the_known_answers_of_rfc_8439():
    for key, counter, nonce, block in BLOCKS:
        assert chacha20poly1305.chacha20_block(key, counter, nonce) == block
    for key, message, tag in MACS:
        assert chacha20poly1305.poly1305_mac(message, key) == tag
    for key, nonce, associated, plaintext, sealed in SEALED:
        assert chacha20poly1305.encrypt(key, nonce, plaintext, associated) == sealed
        assert chacha20poly1305.decrypt(key, nonce, sealed, associated) == plaintext


def test_a_refusal_leaves_the_channel_as_it_was(ends):
    client, server = ends
    first, second = channel.seal(client, b"first"), channel.seal(client, b"second")
    for error, arguments in (
        (AuthError, [second]),
        (AuthError, [first, b"other data"]),
        (MessageError, [first[:15]]),
        (MessageError, [bytes(65536 + 16)]),
        (ArgumentError, [first, bytes(65536)]),
    ):
        with pytest.raises(error):
            channel.open(server, *arguments)
    assert [channel.open(server, each) for each in (first, second)] == [b"first", b"second"]


def test_a_message_cannot_be_sent_back(ends):
    with pytest.raises(AuthError):
        channel.open(ends[0], channel.seal(ends[0], b"echo"))


def test_the_last_nonce_ends_the_channel(ends):
    client, server = ends
    forward, backward = channel.directions(client)
    channel.update(client, replace(forward, count=2**64 - 1), backward)
    channel.update(server, backward, replace(forward, count=2**64 - 1))
    assert channel.open(server, channel.seal(client, b"last")) == b"last"
    for end in ends:
        assert not end
        with pytest.raises(StateError):
            channel.seal(end, b"one more")


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (channel.start, (0, KEY)),
        (channel.start, (3, KEY)),
        (channel.start, (Role.CLIENT, KEY[:32])),
        (channel.derive_key, (0, KEY, b"")),
        (channel.derive_key, (16321, KEY, b"")),
        (channel.derive_key, (32, KEY[:32], b"")),
        (channel.derive_key, (32, KEY, bytes(65536))),
    ],
)
def test_bad_arguments_are_refused(function, arguments):
    with pytest.raises(ArgumentError):
        function(*arguments)
