"""SHA-512, HMAC, HKDF and Argon2id."""

from typing import Any

from opaquegen.hil.operations.operation import Operation
from opaquegen.hil.operations.parameters import MOST_PASSES, Fixed, Number, Output, String, Struct
from opaquegen.reference import hashing
from opaquegen.reference.argon2id import argon2id
from opaquegen.reference.errors import ArgumentError

_SIZED_OUTPUT = (Number("size", limit=1024), Output("out", "size"))
_ARGON2ID_CONFIG = Struct(
    "config",
    "og_argon2id_config",
    (
        Number("memory_kib"),
        Number("passes", limit=MOST_PASSES),
        Number("lanes"),
        String("secret", b""),
        String("associated_data", b""),
    ),
    completed_by="borrow_work_area",
)


def _argon2id(**arguments: Any) -> dict[str, bytes]:
    try:
        return {"out": argon2id(**arguments)}
    except ValueError as error:
        raise ArgumentError(error) from error


HASHING = (
    Operation(
        "sha512",
        "sha512.h",
        (Output("digest", 64), String("message"), Number("split", 0)),
        lambda message, split: {"digest": hashing.sha512(message)},
        returns_status=False,
        adapter=True,
    ),
    Operation(
        "hmac",
        "hmac.h",
        (Output("tag", 64), String("key", limit=64), String("message")),
        lambda key, message: {"tag": hashing.hmac_sha512(key, message)},
        returns_status=False,
        adapter=True,
    ),
    Operation(
        "hkdf_extract",
        "hmac.h",
        (Output("key", 64), String("material")),
        lambda material: {"key": hashing.hkdf_extract(b"", material)},
        returns_status=False,
        adapter=True,
    ),
    Operation(
        "hkdf_expand",
        "hmac.h",
        (*_SIZED_OUTPUT, Fixed("key", 64), String("info")),
        lambda size, key, info: {"out": hashing.hkdf_expand(key, info, size)},
        returns_status=False,
        adapter=True,
    ),
    Operation(
        "argon2id",
        "opaquegen/argon2id.h",
        (*_SIZED_OUTPUT, String("password"), String("salt"), _ARGON2ID_CONFIG),
        _argon2id,
        adapter=True,
    ),
)
