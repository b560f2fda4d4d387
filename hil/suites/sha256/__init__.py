"""SHA-256. Its functions are private to the library, and an adapter makes their calls."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from random import Random

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Fixed, Number, String, counting
from opaquegen.hil.kit.case import Case, Check, Origin, known_answer, one_call
from opaquegen.hil.kit.inputs import arbitrary
from opaquegen.hil.kit.recorder import Recorder
from opaquegen.hil.kit.suite import Section, Suite

_SHA256 = Operation(
    "sha256",
    "sha256_adapters.h",
    (Output("digest", 32), String("message"), Number("split", 0)),
    lambda message, split: {"digest": hashlib.sha256(message).digest()},
    returns_status=False,
    adapter=True,
)

# FIPS 180-4's one-block example.
_SHA256_OF_ABC = bytes.fromhex("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
_SIZES_AND_SPLITS = ((0, 0), (55, 1), (56, 0), (63, 62), (64, 63), (65, 64), (200, 3), (8192, 0))


def _fixed_cases() -> Iterator[Case]:
    yield known_answer("sha256", message=b"abc", published={"digest": _SHA256_OF_ABC})
    for size, split in _SIZES_AND_SPLITS:
        yield one_call("edge length", Origin.EDGE, "sha256", message=counting(size), split=split)


def _random_case(check: Check, random: Random) -> None:
    message = random.randbytes(random.randrange(200))
    check("sha256", message=message, split=random.randint(0, len(message)))


def _bench(bench: Recorder) -> None:
    sizes = {"out": 32, "state": 32, "w": 256}
    parameters = tuple(Fixed(name, size, aligned=True) for name, size in sizes.items())
    compress = Operation("sha256_compress", "", parameters, oracle=dict, returns_status=False)
    row, _ = bench.run(compress, {name: arbitrary(name, size) for name, size in sizes.items()})
    bench.add(row)


SUITE = Suite(
    "sha256",
    by_name(_SHA256),
    _fixed_cases,
    {"sha256": _random_case},
    section=Section("sha256", _bench, internals="og_sha256_compress"),
    folder=Path(__file__).parent,
)
