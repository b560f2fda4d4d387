"""OPAQUE's client and server, and the OPRF beneath them."""

import re

from opaquegen.codegen.parts.opaque.self_test import SELF_TEST
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference import opaque, oprf
from opaquegen.reference.hashing import dst_prime

_DIGEST_SIZE = 64


def _files(recipe: Recipe) -> Files:
    return recipe.render(
        "opaque",
        "include/opaquegen/opaque.h",
        "src/og_oprf.h",
        "src/og_oprf.c",
        "src/og_opaque_shared.h",
        "src/og_opaque_shared.c",
        "src/og_opaque_handshake.h",
        "src/og_opaque_client.h",
        "src/og_opaque_client.c",
        "src/og_opaque_server.h",
        "src/og_opaque_server.c",
        opaque=opaque,
        hash_to_group_dst=_c_string(dst_prime(oprf.HASH_TO_GROUP_DST)),
        derive_key_pair_dst=_c_string(dst_prime(oprf.DERIVE_KEY_PAIR_DST)),
        custom_labels={
            "SESSION_KEY_LABEL": _custom_label(b"SessionKey", context_size=_DIGEST_SIZE),
            "HANDSHAKE_SECRET_LABEL": _custom_label(b"HandshakeSecret", context_size=_DIGEST_SIZE),
            "SERVER_MAC_LABEL": _custom_label(b"ServerMAC", context_size=0),
            "CLIENT_MAC_LABEL": _custom_label(b"ClientMAC", context_size=0),
        },
    )


def _custom_label(name: bytes, context_size: int) -> str:
    """RFC 9807's CustomLabel for a key, without the bytes of its context."""
    label = b"OPAQUE-" + name
    return _c_string(opaque.KEY_SIZE.to_bytes(2) + bytes([len(label), *label, context_size]))


def _c_string(data: bytes) -> str:
    """Adjacent C literals. Hex bytes get their own, or C would read a following "a" as a digit."""
    runs = re.findall(rb"([\w-]+)|([^\w-]+)", data)
    texts = (word.decode() or "".join(f"\\x{byte:02x}" for byte in other) for word, other in runs)
    return " ".join(f'"{text}"' for text in texts)


PART = Part(
    "opaque",
    _files,
    needs=("exchange",),
    offers="OPAQUE (RFC 9807), client and server",
    self_test=SELF_TEST,
)
