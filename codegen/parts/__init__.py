"""The parts of a tree. Each module's `build` gives the text of its files, by path."""

from collections.abc import Callable

from opaquegen.codegen.options import Options
from opaquegen.codegen.parts import (
    argon2id,
    aucpace,
    common,
    cpace,
    exchange,
    field,
    group,
    opaque,
    scalar,
    sha512,
    words,
    x25519,
)

PARTS: tuple[Callable[[Options], dict[str, str]], ...] = (
    common.build,
    argon2id.build,
    words.build,
    sha512.build,
    field.build,
    scalar.build,
    group.build,
    x25519.build,
    exchange.build,
    opaque.build,
    cpace.build,
    aucpace.build,
)
