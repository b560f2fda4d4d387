"""The fields that arithmetic can be generated for, with a folder for each kind of modulus."""

from numbers import Integral

from sympy import isprime

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.fields.general.montgomery import MontgomeryField
from opaquegen.codegen.fields.general.solinas import SolinasField
from opaquegen.codegen.fields.modulus import MOST_BITS, parse_modulus, spell_modulus
from opaquegen.codegen.fields.pseudo_mersenne.field import PseudoMersenneField
from opaquegen.errors import UsageError
from opaquegen.reference.field import P

__all__ = ["P25519", "Field", "field_of"]

KINDS: tuple[type[Field], ...] = (PseudoMersenneField, SolinasField, MontgomeryField)
"""A modulus gets the first kind that can serve it, so faster kinds come first."""

P25519 = PseudoMersenneField(P, shares_root_power=True)


def field_of(modulus: int | str, prefix: str = Field.prefix) -> Field:
    """The field with this modulus. Raises `UsageError` unless that is an odd prime.

    The fields of one tree must have different prefixes.
    """
    if not isinstance(modulus, str | Integral):
        raise UsageError(f'give `modulus` as an int, or as in "2^127-1", not {modulus!r}.')
    p = parse_modulus(modulus) if isinstance(modulus, str) else int(modulus)
    if (p, prefix) == (P25519.p, P25519.prefix):
        return P25519
    if p.bit_length() > MOST_BITS:
        raise UsageError(f"the modulus has {p.bit_length()} bits. It may have up to {MOST_BITS}.")
    if p == 2:
        raise UsageError("the modulus is even. Choose an odd prime.")
    if not isprime(p):
        raise UsageError(
            f"{spell_modulus(p)} is not prime, so it gives no field. Choose a prime modulus."
        )
    return next(kind for kind in KINDS if kind.serves(p))(p, prefix)
