"""The parts that a tree is made of, each in a folder of its own."""

from collections.abc import Iterable
from importlib import import_module

from opaquegen.codegen.parts.part import Part

# A part comes after those that it needs. `hil` and `bench` also report in this order.
_NAMES = (
    "common",
    "field",
    "sha512",
    "scalar",
    "ristretto255",
    "argon2id",
    "exchange",
    "opaque",
    "keyless",
    "x25519",
    "cpace",
    "aucpace",
    "chacha20poly1305",
    "channel",
    "keccak",
    "ml_kem",
    "opaque_hybrid",
    "sha256",
    "signature",
)

PARTS: dict[str, Part] = {name: import_module(f"{__name__}.{name}").PART for name in _NAMES}

CHOOSABLE = tuple(name for name, part in PARTS.items() if part.offers and name != "common")
"""What `--only` takes: the parts that have a public header of their own."""


def with_needs(names: Iterable[str]) -> tuple[Part, ...]:
    """The named parts and all that they need, in the order of `PARTS`."""
    wanted = {"common", *names}
    for part in reversed(PARTS.values()):
        if part.name in wanted:
            wanted.update(part.needs)
    return tuple(part for part in PARTS.values() if part.name in wanted)
