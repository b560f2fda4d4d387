"""Every step of OPAQUE.

The C differs from the oracle on purpose in three cases, each of which needs an input of SHA-512
that nobody can find. The proof leaves those out, and its report says so.
"""

from collections.abc import Sequence
from typing import Any

from opaquegen.hil.calls.parameters import Arguments
from opaquegen.hil.suites.opaque import functions
from opaquegen.hil.symbolic.callbacks import as_function
from opaquegen.hil.symbolic.claims import Chain, SuiteProof
from opaquegen.hil.symbolic.oracle import StandIn
from opaquegen.hil.symbolic.terms import exclude
from opaquegen.reference import hashing, oprf
from opaquegen.reference.exchange import LONGEST_STRING
from opaquegen.reference.ristretto255 import IDENTITY, Element


def _nonzero_scalar(data: Any, dst: bytes, original: Any = oprf.hash_to_scalar) -> Any:
    """The oracle would derive the key again, with the next counter. The C has no such loop."""
    value = original(data, dst)
    exclude(value == 0, "no seed hashes to the scalar zero")
    return value


def _proper_element(data: Any, original: Any = oprf.hash_to_group) -> Any:
    """The oracle would refuse the password. The C does not look."""
    uniform = hashing.expand_message_xmd(data, oprf.HASH_TO_GROUP_DST, 64)
    exclude(Element.from_hash(uniform) == IDENTITY, "no password hashes to the identity element")
    return original(data)


def _no_collision(calls: Sequence[Arguments]) -> None:
    """To see that a registration keeps its password, the C compares hashes of it."""
    first, second = (call["password"] for call in calls)
    if len(second) > LONGEST_STRING:
        return
    a, b = (
        hashing.expand_message_xmd(each, oprf.HASH_TO_GROUP_DST, 64) for each in (first, second)
    )
    exclude(a != b if first == second else a == b, "no two passwords have the same hash")


def _chain(*names: str, **rest: Any) -> Chain:
    return Chain(tuple(f"opaque_{name}" for name in names), **rest)


PROOF = SuiteProof(
    chains=(
        Chain(("stretch_identity",)),
        _chain("server_keygen"),
        _chain("server_import"),
        _chain("server_fake_record"),
        _chain("server_register_start"),
        _chain("server_register_finish"),
        _chain("client_login_start", "client_login_finish"),
        _chain("server_login_start", "server_login_finish"),
        _chain("client_register_start", "client_register_finish", assume=_no_collision),
        _chain("client_register_start", "client_login_finish", mismatched=True),
        _chain("client_login_start", "client_register_finish", mismatched=True),
    ),
    stand_ins=(
        StandIn(functions, "_stretch", as_function),
        StandIn(oprf, "hash_to_scalar", _nonzero_scalar),
        StandIn(oprf, "hash_to_group", _proper_element),
    ),
)
