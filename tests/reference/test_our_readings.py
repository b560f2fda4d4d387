"""What no published vector pins: AuCPace's records and sessions, and CPace's tags.

Other tests compare the C with the oracle, so they would miss a change made to both. These compute
the same values from the manual's description, with hashlib and hmac. Stored records, and peers that
run an earlier release, depend on every byte.
"""

import hashlib
import hmac

import pytest

from opaquegen.hil.calls.steps import tape
from opaquegen.reference import aucpace, cpace
from opaquegen.reference.field import Residue
from opaquegen.reference.x25519 import elligator2, x25519

pytestmark = pytest.mark.quick

Q, X, R, YA, YB = (bytes([n]) * 32 for n in range(1, 6))
SIGMA, SSID = b"sixteen bytes ok", b"s" * 16


def sha512(*parts):
    return hashlib.sha512(b"".join(parts)).digest()


def point(first_block, *rest):
    digest = sha512(first_block.ljust(128, b"\0"), *rest)
    return bytes(elligator2(Residue(int.from_bytes(digest, "little"))))


def config(*draws, salt_kind=0):
    return aucpace.Config(
        random=tape(b"".join(draws)),
        password_hash=lambda *inputs: sha512(*inputs)[:32],
        session_id=SSID,
        channel_id=b"wire",
        salt_kind=salt_kind,
        parameters=SIGMA,
    )


@pytest.mark.parametrize(("strong", "partial"), [(True, False), (False, True)])
def test_aucpace(strong, partial):
    z, kind = point(b"AuCPace25519pw", b"ada"), b"\2" if strong else b"\1"
    verifier = x25519(sha512(b"pw", b"ada", x25519(Q, z) if strong else Q, SIGMA)[:32])
    wx, u = x25519(X, verifier), x25519(R, z)
    offer = kind + SIGMA + (x25519(Q, u) if strong else Q) + x25519(X)
    g = point(b"CPace25519-1" + wx, b"\x10", SSID, b"\4wire\3ada", u, offer)
    ya, yb = x25519(YA, g), x25519(YB, g)
    isk = sha512(b"CPace25519-2\x10", SSID, x25519(YA, yb), ya, yb)
    ta, tb = (sha512(dsi, isk)[:16] for dsi in (b"AuCPace25-Ta", b"AuCPace25-Tb"))

    record = aucpace.client_register(b"ada", b"pw", config(Q, salt_kind=kind[0]))
    assert record == b"\1" + kind + SIGMA + Q + verifier + bytes(32)
    if partial:
        record = aucpace.server_make_partial(record, config(X))
        assert record == b"\2" + kind + SIGMA + Q + wx + x25519(X)
    client, request = aucpace.client_login_start(b"ada", b"pw", config(R))
    draws = config(YA) if partial else config(X, YA)
    server, challenge = aucpace.server_login_start(request, record, b"ada", draws)
    response = aucpace.client_login_respond(client, challenge, b"ada", b"pw", config(YB))
    assert (request, challenge, response) == (u, offer + ya, yb + tb)
    finished = aucpace.server_login_finish(server, response, config())
    assert finished == (ta, sha512(b"AuCPace25519", isk))


def test_aucpace_fake_record():
    digest = sha512(b"eve", Q)
    record = aucpace.server_fake_record(b"eve", Q, 2, config(YA, YB, salt_kind=1))
    verifier = bytes(elligator2(Residue(int.from_bytes(YA + YB, "little"))))
    assert record == b"\2\1" + SIGMA + digest[:32] + verifier + x25519(digest[32:])


def test_cpace_tags():
    isk, own = sha512(b"any key"), cpace.Config(role=1, session_id=SSID, associated_data=b"ADa")
    state, tag = cpace.confirm_start(cpace.Result(isk, bytes(64), YA, YB), b"ADb", own)
    mac_key = sha512(b"CPaceMac", SSID, isk)
    assert tag == hmac.digest(mac_key, b"\x20" + YA + b"\3ADa", "sha512")
    assert (
        cpace.confirm_finish(state, hmac.digest(mac_key, b"\x20" + YB + b"\3ADb", "sha512")) == isk
    )
