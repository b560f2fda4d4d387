"""The oracle: a reference implementation in plain Python, written to read like the RFCs.

The generated C is tested against it, and its formulas and constants are the generator's input. It
is not constant-time and wipes nothing, so use it only for tests and tools.

The modules in `__all__` are public. Within each, only the names in its own `__all__` are public.
"""

from opaquegen.reference import (
    argon2id,
    aucpace,
    channel,
    cpace,
    edwards,
    errors,
    field,
    formulas,
    hashing,
    keyless,
    opaque,
    oprf,
    ristretto255,
    scalar,
    x25519,
)

__all__ = [
    "argon2id",
    "aucpace",
    "channel",
    "cpace",
    "edwards",
    "errors",
    "field",
    "formulas",
    "hashing",
    "keyless",
    "opaque",
    "oprf",
    "ristretto255",
    "scalar",
    "x25519",
]
