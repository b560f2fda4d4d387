"""The soak test's three steps: Algorithm 8 of Zeleňák's 2024 thesis, with k starting at 1.

The thesis uses a random generator and xxHash. Here SHA-512 does the work of both: each round's
scalar comes from the digest of all earlier rounds. `soak.c` is the same in C.
"""

from hashlib import sha512
from pathlib import Path
from typing import NamedTuple

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Fixed, Number, String
from opaquegen.hil.kit.suite import Suite
from opaquegen.reference import scalar
from opaquegen.reference.errors import ProtocolError
from opaquegen.reference.ristretto255 import Element

MOST_ROUNDS_PER_CALL = 100


class ChainBroken(ProtocolError):
    """Multiplying by a scalar and then by its inverse did not give the original point."""

    status = 1


class Chain(NamedTuple):
    """All that the test carries from one round to the next."""

    first: bytes
    point: bytes
    product: bytes  # of all the scalars so far; point is product times first
    digest: bytes

    @classmethod
    def parse(cls, data: bytes) -> "Chain":
        return cls(data[:32], data[32:64], data[64:96], data[96:])


def _start(seed: bytes) -> dict[str, bytes]:
    seed_hash = sha512(seed).digest()
    first = bytes(Element.from_hash(seed_hash))
    digest = sha512(seed_hash + first).digest()
    return {"out": b"".join(Chain(first, first, scalar.to_bytes(1), digest))}


def _round(chain: Chain) -> Chain:
    k = scalar.from_bytes(chain.digest)
    inverse = scalar.invert(k)
    point = bytes(k * Element.decode(chain.point))
    if bytes(inverse * Element.decode(point)) != chain.point:
        raise ChainBroken
    digest = sha512(chain.digest + scalar.to_bytes(k) + scalar.to_bytes(inverse) + point).digest()
    return Chain(chain.first, point, scalar.to_bytes(scalar.from_bytes(chain.product) * k), digest)


def _rounds(chain: bytes, count: int) -> dict[str, bytes]:
    state = Chain.parse(chain)
    for _ in range(count):
        state = _round(state)
    return {"out": b"".join(state)}


def _finish(chain: bytes) -> dict[str, bytes]:
    state = Chain.parse(chain)
    inverse = scalar.invert(scalar.from_bytes(state.product))
    if bytes(inverse * Element.decode(state.point)) != state.first:
        raise ChainBroken
    return {"digest": state.digest}


_HEADER = "soak.h"
_CHAIN, _NEXT = Fixed("chain", 160, "soak_chain"), Output("out", 160, "soak_chain")
_COUNT = Number("count", limit=MOST_ROUNDS_PER_CALL)

_OPERATIONS = by_name(
    Operation(
        "soak_start", _HEADER, (_NEXT, String("seed")), _start, returns_status=False, adapter=True
    ),
    Operation("soak_rounds", _HEADER, (_NEXT, _CHAIN, _COUNT), _rounds, adapter=True),
    Operation("soak_finish", _HEADER, (Output("digest", 64), _CHAIN), _finish, adapter=True),
)

SUITE = Suite(
    "soak", _OPERATIONS, needs=("sha512", "scalar", "ristretto255"), folder=Path(__file__).parent
)
