"""The fields that arithmetic can be generated for, with a folder for each kind of modulus."""

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.fields.pseudo_mersenne.field import PseudoMersenneField
from opaquegen.errors import UsageError
from opaquegen.reference.field import P

__all__ = ["P25519", "Field", "field_of"]

KINDS: tuple[type[Field], ...] = (PseudoMersenneField,)
"""A modulus gets the first kind that can serve it, so faster kinds come first."""

P25519 = PseudoMersenneField(P, shares_root_power=True)


def field_of(p: int, prefix: str = Field.prefix) -> Field:
    """The field with this modulus. Raises `UsageError` if no kind of field can serve it.

    The fields of one tree must have different prefixes.
    """
    if (p, prefix) == (P25519.p, P25519.prefix):
        return P25519
    objections = []
    for kind in KINDS:
        if (objection := kind.objection(p)) is None:
            return kind(p, prefix)
        objections.append(objection)
    raise UsageError(f"cannot generate arithmetic modulo {p:#x}: {' '.join(objections)}")
