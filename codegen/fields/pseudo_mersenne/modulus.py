"""Temporary names for code that has not moved to `Field` yet."""

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.fields.pseudo_mersenne.field import PseudoMersenneField


class Modulus(PseudoMersenneField):
    def __init__(self, bits: int, offset: int) -> None:
        super().__init__((1 << bits) - offset)


__all__ = ["P25519", "Modulus"]
