"""Argon2id by argon2-cffi, which shares no code with ours."""

from argon2.low_level import Type, hash_secret_raw


def native_argon2id(password, salt, *, memory_kib, passes, lanes, size):
    return hash_secret_raw(password, salt, passes, memory_kib, lanes, size, Type.ID)


def native_stretch(**costs):
    return lambda key: native_argon2id(key, bytes(16), size=64, **costs)
