"""The oracle: plain Python that follows the RFCs. It is not constant-time.

The modules in `__all__` are public, and in each of them the names in its own `__all__`.
"""

from opaquegen.reference import (
    argon2id,
    aucpace,
    cpace,
    edwards,
    errors,
    field,
    hashing,
    opaque,
    oprf,
    ristretto255,
    scalar,
    x25519,
)

__all__ = [
    "argon2id",
    "aucpace",
    "cpace",
    "edwards",
    "errors",
    "field",
    "hashing",
    "opaque",
    "oprf",
    "ristretto255",
    "scalar",
    "x25519",
]
