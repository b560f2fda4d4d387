"""SHA-512, HMAC and HKDF. Their functions are private to the library.

A hash takes several C calls, so each operation here is an adapter that makes them all.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from random import Random

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Fixed, Number, Parameter, String, counting
from opaquegen.hil.kit.case import Case, Check, Origin, known_answer, one_call
from opaquegen.hil.kit.inputs import arbitrary, text
from opaquegen.hil.kit.recorder import Recorder
from opaquegen.hil.kit.suite import Section, Suite
from opaquegen.reference import hashing


def _adapter(
    name: str, oracle: Callable[..., dict[str, bytes]], *parameters: Parameter
) -> Operation:
    header = "sha512_adapters.h"
    return Operation(name, header, parameters, oracle, returns_status=False, adapter=True)


_OPERATIONS = by_name(
    _adapter(
        "sha512",
        lambda message, split: {"digest": hashing.sha512(message)},
        Output("digest", 64),
        String("message"),
        Number("split", 0),
    ),
    _adapter(
        "hmac",
        lambda key, message: {"tag": hashing.hmac_sha512(key, message)},
        Output("tag", 64),
        String("key", limit=64),
        String("message"),
    ),
    _adapter(
        "hkdf_extract",
        lambda material: {"key": hashing.hkdf_extract(b"", material)},
        Output("key", 64),
        String("material"),
    ),
    _adapter(
        "hkdf_expand",
        lambda size, key, info: {"out": hashing.hkdf_expand(key, info, size)},
        Number("size", limit=1024),
        Output("out", "size"),
        Fixed("key", 64),
        String("info"),
    ),
)

# FIPS 180-4's one-block example, and RFC 4231, section 4.3.
_SHA512_OF_ABC = bytes.fromhex(
    "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
    "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f"
)
_HMAC_FOR_JEFE = bytes.fromhex(
    "164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea250554"
    "9758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737"
)
_AROUND_BLOCK_ENDS = (0, 1, 111, 112, 113, 127, 128, 129, 239, 240, 255, 256, 257)
_LONG = (8191, 8192, 65535, 65536 + 128)  # the count of bits, and then of bytes, outgrows 16 bits

_edge_length = partial(one_call, "edge length", Origin.EDGE)


def _fixed_cases() -> Iterator[Case]:
    yield known_answer("sha512", message=b"abc", published={"digest": _SHA512_OF_ABC})
    for size in _AROUND_BLOCK_ENDS:
        yield _edge_length("sha512", message=counting(size))
        yield _edge_length("sha512", message=counting(size), split=size // 2)
    yield from (_edge_length("sha512", message=counting(size)) for size in _LONG)
    for split, more in product((1, 2, 3, 4, 124, 125, 127), (1, 3, 4, 5, 131)):
        yield _edge_length("sha512", message=counting(split + more), split=split)
    question = b"what do ya want for nothing?"
    yield known_answer("hmac", key=b"Jefe", message=question, published={"tag": _HMAC_FOR_JEFE})
    for key_size, size in ((0, 0), (1, 111), (4, 1), (60, 256), (63, 112), (64, 128), (64, 8192)):
        yield _edge_length("hmac", key=counting(key_size), message=counting(size))
        yield _edge_length("hkdf_extract", material=counting(size))
    for size in (1, 63, 64, 65, 128, 129, 255, 256, 257, 1024):
        yield _edge_length("hkdf_expand", size=size, key=counting(64), info=counting(size - 1))


def _random_case(check: Check, random: Random) -> None:
    message = random.randbytes(random.randrange(400))
    check("sha512", message=message, split=random.randint(0, len(message)))
    check("hmac", key=random.randbytes(random.randint(0, 64)), message=text(random))
    key = check("hkdf_extract", material=text(random))["key"]
    check("hkdf_expand", size=random.randint(1, 200), key=key, info=text(random))


def _bench(bench: Recorder) -> None:
    parameters = (Fixed("state", 64, aligned=True), Fixed("block", 128, aligned=True))
    compress = Operation("sha512_compress", "", parameters, oracle=dict, returns_status=False)
    row, _ = bench.run(compress, {p.name: arbitrary(p.name, p.size) for p in parameters})
    bench.add(row)


SUITE = Suite(
    "sha512",
    _OPERATIONS,
    _fixed_cases,
    {"hashes": _random_case},
    section=Section("hash", _bench, internals="og_sha512_compress"),
    folder=Path(__file__).parent,
)
