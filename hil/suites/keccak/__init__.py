"""SHA-3 and SHAKE. Their functions are private to the library, and Python's own are the oracle."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

from opaquegen.errors import UsageError
from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Fixed, Number, String, counting
from opaquegen.hil.kit.case import Case, Check, Origin, known_answer, one_call
from opaquegen.hil.kit.inputs import arbitrary
from opaquegen.hil.kit.recorder import Recorder
from opaquegen.hil.kit.suite import Section, Suite

_SHAKE128, _SHAKE256, _SHA3_256, _SHA3_512 = range(4)
_RATES = {_SHAKE128: 168, _SHAKE256: 136, _SHA3_256: 136, _SHA3_512: 72}
_STATE_SIZE = 200


def _hash(size: int, function: int, message: bytes, piece: int) -> dict[str, bytes]:
    if function in (_SHAKE128, _SHAKE256):
        shake = hashlib.shake_128 if function == _SHAKE128 else hashlib.shake_256
        return {"out": shake(message).digest(size)}
    digest = (hashlib.sha3_256 if function == _SHA3_256 else hashlib.sha3_512)(message).digest()
    if size != len(digest):
        raise UsageError(f"keccak: function {function} gives {len(digest)} bytes, not {size}")
    return {"out": digest}


_KECCAK = Operation(
    "keccak",
    "keccak_adapters.h",
    (
        Number("size", limit=1024),
        Output("out", "size"),
        Number("function", limit=_SHA3_512),
        String("message"),
        Number("piece", 0),
    ),
    _hash,
    returns_status=False,
    adapter=True,
)

# The first 32 bytes for the empty message, from NIST's example values for FIPS 202.
_OF_NOTHING = {
    _SHAKE128: "7f9c2ba4e88f827d616045507605853ed73b8093f6efbc88eb1a6eacfa66ef26",
    _SHAKE256: "46b9dd2b0ba88d13233b3feb743eeb243fcd52ea62b81b82b50c27646ed5762f",
    _SHA3_256: "a7ffc6f8bf1ed76651c14756a061d662f580ff4de43b49fa82d80a4b80f8434a",
}

_edge_length = partial(one_call, "edge length", Origin.EDGE, "keccak")


def _fixed_cases() -> Iterator[Case]:
    for function, digest in _OF_NOTHING.items():
        published = {"out": bytes.fromhex(digest)}
        yield known_answer("keccak", size=32, function=function, message=b"", published=published)
    for function in (_SHAKE128, _SHAKE256):
        for size in range(_RATES[function] - 1, _RATES[function] + 2):
            yield _edge_length(size=size, function=function, message=counting(size))
    for piece in (1, 7, 8, 13):
        yield _edge_length(size=180, function=_SHAKE128, message=counting(180), piece=piece)
    yield _edge_length(size=64, function=_SHA3_512, message=counting(_RATES[_SHA3_512]))


def _random_case(check: Check, random: Random) -> None:
    check(
        "keccak",
        size=random.randrange(300),
        function=random.choice((_SHAKE128, _SHAKE256)),
        message=random.randbytes(random.randrange(300)),
        piece=random.randrange(40),
    )


def _bench(bench: Recorder) -> None:
    parameters = (Fixed("state", _STATE_SIZE, aligned=True),)
    permute = Operation("keccak_permute", "", parameters, oracle=dict, returns_status=False)
    row, _ = bench.run(permute, {"state": arbitrary("state", _STATE_SIZE)})
    bench.add(row)


SUITE = Suite(
    "keccak",
    by_name(_KECCAK),
    _fixed_cases,
    {"SHAKE": _random_case},
    section=Section("keccak", _bench, internals="og_keccak_permute"),
    folder=Path(__file__).parent,
)
