"""The values of Argon2id's self-test."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference.argon2id import argon2id


def _values() -> dict[str, bytes]:
    password, salt = b"password", b"somesalt"
    tag = argon2id(password, salt, memory_kib=8, passes=2, lanes=1, size=32)
    return {"password": password, "salt": salt, "known_tag": tag}


SELF_TEST = SelfTest(
    "Argon2id, with two passes over 8 KiB, which you lend it as work.",
    _values,
    parameters="og_argon2id_block work[8]",
)
