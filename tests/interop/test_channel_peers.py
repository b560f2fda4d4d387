"""The channel talks to peers that are made of other libraries, from the header's description."""

import json
import subprocess
from functools import partial

import pytest
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA512
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from opaquegen.hil.kit.inputs import arbitrary, flip
from opaquegen.reference import channel
from support.exchanges import AUTH, OK, OracleDevice

CLIENT, SERVER = 1, 2
SESSION_KEY = arbitrary("session key", 64)
SIZES = [0, 1, 15, 16, 17, 63, 64, 65, 255, 256, 1024]


class Cryptography:
    """Like each end here, `open` gives None for a message that is not authentic."""

    def __init__(self, role):
        keys = HKDFExpand(SHA512(), 64, b"opaquegen channel v1").derive(SESSION_KEY)
        halves = [ChaCha20Poly1305(keys[:32]), ChaCha20Poly1305(keys[32:])]
        self._sending, self._receiving = halves if role == CLIENT else halves[::-1]
        self._sent = self._received = 0

    def seal(self, plaintext, associated):
        nonce = bytes(4) + self._sent.to_bytes(8, "little")
        self._sent += 1
        return self._sending.encrypt(nonce, plaintext, associated)

    def open(self, sealed, associated):
        nonce = bytes(4) + self._received.to_bytes(8, "little")
        try:
            plaintext = self._receiving.decrypt(nonce, sealed, associated)
        except InvalidTag:
            return None
        self._received += 1
        return plaintext


class Noble:
    def __init__(self, process, role):
        self._process = process
        self.seal, self.open = partial(self._call, "seal"), partial(self._call, "open")
        self._call("start", bytes([role]), SESSION_KEY)

    def _call(self, name, *parameters):
        request = json.dumps([name, *(each.hex() for each in parameters)])
        print(request, file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        if "error" in reply:
            assert "invalid tag" in reply["error"]
            return None
        return bytes.fromhex(reply["result"])


class Ours:
    def __init__(self, device, role):
        self._device = device
        self._state = device.call("channel_start", role=role, session_key=SESSION_KEY)["state"]

    def seal(self, plaintext, associated):
        return self._call("channel_seal", plaintext=plaintext, associated=associated)

    def open(self, sealed, associated):
        return self._call("channel_open", sealed=sealed, associated=associated)

    def _call(self, operation, **arguments):
        result = self._device.call(operation, state=self._state, **arguments)
        assert result.status in (OK, AUTH)
        self._state = result["state"]
        return result["out"] if result.status == OK else None


@pytest.fixture(scope="module")
def node(node_packages):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        ["node", "channel.mjs"], cwd=node_packages, text=True, **pipes
    ) as process:
        yield process


@pytest.fixture(params=["cryptography", "noble"])
def start_peer(request):
    if request.param == "cryptography":
        return Cryptography
    return partial(Noble, request.getfixturevalue("node"))


@pytest.fixture(params=["oracle", "host", pytest.param("cortex-m4", marks=pytest.mark.slow)])
def our_device(request, host_device, device):
    return {"oracle": OracleDevice, "host": host_device, "cortex-m4": device}[request.param]()


@pytest.mark.parametrize(("our_role", "their_role"), [(CLIENT, SERVER), (SERVER, CLIENT)])
def test_each_opens_what_the_other_sealed_and_nothing_else(
    our_device, start_peer, our_role, their_role
):
    ends = Ours(our_device, our_role), start_peer(their_role)
    for size, associated_size in zip(SIZES, SIZES[::-1], strict=True):
        plaintext, associated = arbitrary("text", size), arbitrary("data", associated_size)
        for sender, receiver in (ends, ends[::-1]):
            sealed = sender.seal(plaintext, associated)
            assert receiver.open(flip(sealed, size // 2), associated) is None
            assert receiver.open(sealed, associated) == plaintext
            assert receiver.open(sealed, associated) is None


def test_the_count_passes_255(host_device, start_peer):
    ours, theirs = Ours(host_device(), CLIENT), start_peer(SERVER)
    for _ in range(260):
        assert theirs.open(ours.seal(b"ping", b""), b"") == b"ping"
        assert ours.open(theirs.seal(b"pong", b""), b"") == b"pong"


def test_the_oracle_agrees_on_the_longest_message(start_peer):
    """The built-in cases compare the C with the oracle at this length."""
    text = arbitrary("text", 65535)
    sealed = channel.seal(channel.start(CLIENT, SESSION_KEY), text, text)
    assert sealed == start_peer(CLIENT).seal(text, text)


@pytest.mark.parametrize("size", [1, 32, 64, 65, 1024])
def test_derived_keys_are_hkdf_expand(our_device, size):
    derived = our_device.call("derive_key", size=size, key=SESSION_KEY, label=b"label")["out"]
    assert derived == HKDFExpand(SHA512(), size, b"label").derive(SESSION_KEY)
