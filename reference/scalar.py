"""Scalars: plain integers modulo the order of ristretto255 (RFC 9496, section 4.4)."""

__all__ = ["ORDER", "from_bytes", "invert", "to_bytes"]

ORDER = 2**252 + 27742317777372353535851937790883648493


def from_bytes(data: bytes) -> int:
    """Read a little-endian integer of any length, modulo the order."""
    return int.from_bytes(data, "little") % ORDER


def to_bytes(scalar: int) -> bytes:
    return (scalar % ORDER).to_bytes(32, "little")


def invert(scalar: int) -> int:
    """Return the inverse modulo the order. Zero gives zero."""
    return pow(scalar, ORDER - 2, ORDER)
