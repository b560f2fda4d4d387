"""Cases for SHA-512, HMAC, HKDF and Argon2id."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from opaquegen.hil.cases.inputs import RandomScript, text
from opaquegen.hil.runner.case import Case, Check, Origin, one_call
from opaquegen.reference.known_answers import argon2id

# FIPS 180-4's one-block example, and RFC 4231, section 4.3.
_SHA512_OF_ABC = bytes.fromhex(
    "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
    "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f"
)
_HMAC_FOR_JEFE = bytes.fromhex(
    "164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea250554"
    "9758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737"
)

_AROUND_BLOCK_ENDS = (0, 1, 111, 112, 113, 127, 128, 129, 239, 240, 256)

_known = partial(one_call, "known answer", Origin.KNOWN)
_edge = partial(one_call, "edge length", Origin.EDGE)


def _counting(size: int) -> bytes:
    return bytes(i % 251 for i in range(size))


def fixed_cases() -> Iterator[Case]:
    yield _known("sha512", message=b"abc", published={"digest": _SHA512_OF_ABC})
    for size in _AROUND_BLOCK_ENDS:
        yield _edge("sha512", message=_counting(size))
        yield _edge("sha512", message=_counting(size), split=size // 2)
    question = b"what do ya want for nothing?"
    yield _known("hmac", key=b"Jefe", message=question, published={"tag": _HMAC_FOR_JEFE})
    for key_size, size in ((0, 0), (1, 111), (63, 112), (64, 128)):
        yield _edge("hmac", key=_counting(key_size), message=_counting(size))
        yield _edge("hkdf_extract", material=_counting(size))
    for size in (1, 63, 64, 65, 128, 129):
        yield _edge("hkdf_expand", size=size, key=_counting(64), info=_counting(size - 1))
    yield from _argon2id_cases()


def _argon2id_cases() -> Iterator[Case]:
    yield _known(
        "argon2id",
        memory=(argon2id.MEMORY_KIB + 1) * 1024,
        size=len(argon2id.TAG),
        password=argon2id.PASSWORD,
        salt=argon2id.SALT,
        secret=argon2id.SECRET,
        associated_data=argon2id.ASSOCIATED_DATA,
        memory_kib=argon2id.MEMORY_KIB,
        passes=argon2id.PASSES,
        lanes=argon2id.LANES,
        published={"out": argon2id.TAG},
    )
    smallest: dict[str, Any] = {
        "size": 4,
        "password": b"",
        "salt": bytes(8),
        "memory_kib": 8,
        "passes": 1,
    }
    for change in ({}, {"size": 65}, {"size": 3}, {"memory_kib": 7}, {"passes": 0}, {"lanes": 0}):
        yield _edge("argon2id", **{**smallest, "lanes": 1, **change})


def _random_hashes(check: Check, random: Random) -> None:
    message = random.randbytes(random.randrange(400))
    check("sha512", message=message, split=random.randint(0, len(message)))
    check("hmac", key=random.randbytes(random.randint(0, 64)), message=text(random))
    key = check("hkdf_extract", material=text(random))["key"]
    check("hkdf_expand", size=random.randint(1, 200), key=key, info=text(random))


def _random_argon2id(check: Check, random: Random) -> None:
    check(
        "argon2id",
        size=random.randint(4, 100),
        password=text(random),
        salt=random.randbytes(random.randint(8, 32)),
        memory_kib=random.randint(8, 10),  # a board with 32 KiB has room for no more
        passes=random.randint(1, 2),
        lanes=1,
    )


RANDOM_SCRIPTS: dict[str, RandomScript] = {"hashes": _random_hashes, "Argon2id": _random_argon2id}
