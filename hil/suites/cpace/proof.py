"""Every step of CPace, in both suites.

The oracle refuses a password whose generator has low order, and the C does not look. That needs an
input of SHA-512 that nobody can find. The proof leaves it out, and its report says so.
"""

from typing import Any

from opaquegen.hil.suites.ristretto255.proof_group import FROM_HASH
from opaquegen.hil.suites.x25519.proof import ELLIGATOR2
from opaquegen.hil.symbolic.claims import Chain, SuiteProof
from opaquegen.hil.symbolic.oracle import StandIn
from opaquegen.hil.symbolic.terms import as_result, exclude, from_bytes
from opaquegen.reference import cpace
from opaquegen.reference.x25519 import x25519

_X25519, _RISTRETTO255 = type(cpace.X25519), type(cpace.RISTRETTO255)
_ROLES = {"role": [role.value for role in cpace.Role]}


def _on_x25519(suite: Any, y: Any, u: Any, original: Any = _X25519.scalar_mult_vfy) -> Any:
    """A generator is Elligator 2's result, which is known if all the strings are empty."""
    result = as_result(from_bytes(u))
    if isinstance(u, bytes) or (result and result.function is ELLIGATOR2):
        exclude(x25519(y, u) == bytes(32), "no password hashes to a point of low order")
    return original(suite, y, u)


def _on_ristretto255(
    suite: Any, y: Any, element: Any, original: Any = _RISTRETTO255.scalar_mult_vfy
) -> Any:
    if (result := as_result(from_bytes(element))) and result.function is FROM_HASH:
        exclude(element == bytes(32), "no password hashes to the identity element")
    return original(suite, y, element)


def _chain(first: str, second: str, mismatched: bool = False) -> Chain:
    names = (f"cpace_{first}", f"cpace_{second}")
    return Chain(names, sampled=_ROLES, refused={"role": (0, 4)}, mismatched=mismatched)


PROOF = SuiteProof(
    chains=(
        _chain("x25519_start", "x25519_finish"),
        _chain("ristretto255_start", "ristretto255_finish"),
        _chain("confirm_start", "confirm_finish"),
        _chain("x25519_start", "ristretto255_finish", mismatched=True),
        _chain("ristretto255_start", "x25519_finish", mismatched=True),
        _chain("x25519_start", "confirm_finish", mismatched=True),
        _chain("ristretto255_start", "confirm_finish", mismatched=True),
        _chain("confirm_start", "x25519_finish", mismatched=True),
        _chain("confirm_start", "ristretto255_finish", mismatched=True),
    ),
    stand_ins=(
        StandIn(_X25519, "scalar_mult_vfy", _on_x25519),
        StandIn(_RISTRETTO255, "scalar_mult_vfy", _on_ristretto255),
    ),
)
