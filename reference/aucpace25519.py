"""The cipher suite of AuCPace (draft-haase-aucpace-09): its maps, hashes and inverse X25519.

Where the draft contradicts itself, docs/aucpace.md says which version this code follows.
"""

from dataclasses import dataclass

from opaquegen.reference import scalar, x25519
from opaquegen.reference.cpace import prepend_len
from opaquegen.reference.errors import MessageError
from opaquegen.reference.field import P, Residue, from_255_bits
from opaquegen.reference.hashing import BLOCK_SIZE, sha512
from opaquegen.reference.ristretto255 import sqrt_ratio_m1

__all__: list[str] = []

DSI1 = b"CPace25519-1"
DSI2 = b"CPace25519-2"
DSI3 = b"AuCPace25-Ta"
DSI4 = b"AuCPace25-Tb"
DSI5 = b"AuCPace25519"
COFACTOR = 8
TAG_SIZE = 16


@dataclass(frozen=True)
class SessionSecrets:
    ta: bytes
    tb: bytes
    sk: bytes


def _low_order_points() -> list[int]:
    """Every u whose order divides the cofactor, on the curve or its twist.

    0 has order 2, and 1 and -1 have order 4. A point of order 8 doubles to u = 1, which makes
    u + 1/u a root t of t^2 - 4t - 4(A + 1).
    """
    points = {0, 1, P - 1}
    for root in _square_roots(x25519.A + 2):
        t = 2 + 2 * root
        points |= {(t + d) * pow(2, -1, P) % P for d in _square_roots(t * t - 4)}
    return sorted(points)


def _square_roots(square: int) -> list[int]:
    was_square, root = sqrt_ratio_m1(Residue(square), Residue(1))
    return [int(root), int(-root)] if was_square else []


LOW_ORDER_POINTS = _low_order_points()


def check_points(*points: bytes) -> None:
    """Refuse exactly the points that the draft's scalar_mult_ccv maps to the neutral element."""
    if any(int(from_255_bits(point)) in LOW_ORDER_POINTS for point in points):
        raise MessageError("a point of low order is not allowed here")


def map_to_group(uniform: bytes) -> bytes:
    return bytes(x25519.elligator2(Residue(int.from_bytes(uniform, "little"))))


def padded_hash(dsi: bytes, secret: bytes, rest: bytes) -> bytes:
    """SHA512(DSI || secret || ZPAD || rest), in which ZPAD fills the first block."""
    return sha512((dsi + secret).ljust(BLOCK_SIZE, b"\0") + rest)


def password_point(username: bytes, password: bytes) -> bytes:
    """Z, from which a strong salt is derived."""
    return map_to_group(padded_hash(DSI5, password, username))


def generator(prs: bytes, ssid: bytes, ci: bytes) -> bytes:
    """G, the generator of the CPace substep."""
    return map_to_group(padded_hash(DSI1, prs, prepend_len(ssid) + ci))


def inverse_x25519(r: bytes, u: bytes) -> bytes:
    """Undo X25519(r, Z) for Z in the subgroup of prime order; the cofactor is cleared."""
    inverse = scalar.invert(COFACTOR * x25519.clamp(r))
    # The ladder takes 255 bits. A scalar and its negative give the same u-coordinate.
    if COFACTOR * inverse >= 2**255:
        inverse = scalar.ORDER - inverse
    return x25519.multiply(COFACTOR * inverse, u)


def session_secrets(ssid: bytes, k: bytes, ya: bytes, yb: bytes) -> SessionSecrets:
    isk = sha512(DSI2 + prepend_len(ssid) + k + ya + yb)
    return SessionSecrets(
        ta=sha512(DSI3 + isk)[:TAG_SIZE], tb=sha512(DSI4 + isk)[:TAG_SIZE], sk=sha512(DSI5 + isk)
    )
