"""CPace's exchange between parties A and B, with key confirmation.

`suite` is "x25519" or "ristretto255". `shared` is the strings on which both parties must agree.
"""

from random import Random

from opaquegen.hil.calls.script import ByteSource, Caller, SessionKeys, drawing
from opaquegen.hil.suites.cpace.functions import OPERATIONS
from opaquegen.reference.cpace import Role

STRINGS = ("password", "channel_id", "session_id", "associated_data")

Roles = tuple[int, int]
ORDERED = (Role.INITIATOR.value, Role.RESPONDER.value)
SYMMETRIC = (Role.SYMMETRIC.value, Role.SYMMETRIC.value)


def agree(
    a: Caller,
    b: Caller,
    source: ByteSource,
    suite: str,
    roles: Roles,
    passwords: tuple[bytes, bytes],
    data: tuple[bytes, bytes],
    **shared: bytes,
) -> SessionKeys:
    """Each pair holds A's value and then B's. `data` is their associated data."""
    a, b = drawing(a, OPERATIONS, source), drawing(b, OPERATIONS, source)
    start, finish = f"cpace_{suite}_start", f"cpace_{suite}_finish"
    config_a = {"role": roles[0], "associated_data": data[0], **shared}
    config_b = {"role": roles[1], "associated_data": data[1], **shared}

    sent_a = a(start, password=passwords[0], **config_a)
    sent_b = b(start, password=passwords[1], **config_b)
    config_a["peer_data"], config_b["peer_data"] = data[1], data[0]
    end_a = a(finish, state=sent_a["state"], peer_share=sent_b["share"], **config_a)
    end_b = b(finish, state=sent_b["state"], peer_share=sent_a["share"], **config_b)

    sent_a = a("cpace_confirm_start", result=end_a["result"], **config_a)
    sent_b = b("cpace_confirm_start", result=end_b["result"], **config_b)
    end_a = a("cpace_confirm_finish", state=sent_a["state"], peer_tag=sent_b["tag"])
    end_b = b("cpace_confirm_finish", state=sent_b["state"], peer_tag=sent_a["tag"])
    return end_a["session_key"], end_b["session_key"]


def exchange(
    a: Caller,
    b: Caller,
    *,
    suite: str,
    roles: Roles = ORDERED,
    seed: float = 0,
    password: bytes = b"correct horse",
    typed: bytes | None = None,
    associated_data: bytes = b"from party A",
    peer_data: bytes = b"from party B",
    **shared: bytes,
) -> SessionKeys:
    """A has `password`. So has B, unless `typed` is given."""
    passwords = (password, password if typed is None else typed)
    data = (associated_data, peer_data)
    return agree(a, b, Random(seed).randbytes, suite, roles, passwords, data, **shared)
