"""Makes the Tabby example importable, and reads its known answers."""

import sys

from support.tools import ROOT

EXAMPLE = ROOT / "examples" / "tabby"
sys.path.append(str(EXAMPLE))

import parties  # noqa: E402
from snowshoe import curve, elligator, extension, products, scalars  # noqa: E402

__all__ = ["curve", "elligator", "extension", "parties", "products", "scalars"]

P, Q = extension.P, scalars.Q
LAMBDA = 0x0EC2108006820E1AB0A9480CCBB42BE2A827C49CDE94F5CCCBF95D17BD8CF58F  # from the paper


def in_bytes(answer):
    """Hexadecimal strings become bytes, at any depth."""
    if isinstance(answer, dict):
        return {k: int(v) if k in ("k1", "k2") else in_bytes(v) for k, v in answer.items()}
    if isinstance(answer, list):
        return [in_bytes(each) for each in answer]
    return bytes.fromhex(answer) if isinstance(answer, str) else answer


def encoding(*components):
    return b"".join(component.to_bytes(16, "little") for component in components)


def invalid_points():
    """By their fault. The unreduced ones would be valid if they were read modulo p."""
    good = bytes(curve.encode(products.GENERATOR))
    parts = [int.from_bytes(good[at : at + 16], "little") for at in range(0, 64, 16)]
    points = {
        "zeros": bytes(64),
        "the identity": encoding(0, 0, 1, 0),
        "of order two": encoding(0, 0, P - 1, 0),
        "off the curve": encoding(parts[0] + 1, *parts[1:]),
    }
    for n in range(4):
        points[f"component {n} unreduced"] = encoding(*parts[:n], parts[n] + P, *parts[n + 1 :])
    return points
