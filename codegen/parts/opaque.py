"""OPAQUE's client and server, and the OPRF beneath them."""

import re

from opaquegen.codegen.options import Options
from opaquegen.codegen.render import render
from opaquegen.reference import opaque, oprf, triple_dh
from opaquegen.reference.hashing import HASH_SIZE, dst_prime

# The macro's name in C, the label, and the size of the context that follows it.
_DERIVED_SECRETS = (
    ("HANDSHAKE_SECRET", b"HandshakeSecret", HASH_SIZE),
    ("SESSION_KEY", b"SessionKey", HASH_SIZE),
    ("SERVER_MAC", b"ServerMAC", 0),
    ("CLIENT_MAC", b"ClientMAC", 0),
)


def build(options: Options) -> dict[str, str]:
    return render(
        options,
        "include/opaquegen/opaque.h",
        "src/oprf.h",
        "src/oprf.c",
        "src/opaque_shared.h",
        "src/opaque_shared.c",
        "src/opaque_client.c",
        "src/opaque_server.c",
        opaque=opaque,
        hash_to_group_dst=_c_string(dst_prime(oprf.HASH_TO_GROUP_DST)),
        derive_key_pair_dst=_c_string(dst_prime(oprf.DERIVE_KEY_PAIR_DST)),
        custom_labels={
            name: _c_string(triple_dh.custom_label_head(label, context_size))
            for name, label, context_size in _DERIVED_SECRETS
        },
    )


def _c_string(data: bytes) -> str:
    """Adjacent C literals, words as text and the rest in hex, so that no escape runs on."""
    runs = re.findall(rb"([\w-]+)|([^\w-]+)", data)
    texts = (word.decode() or "".join(f"\\x{byte:02x}" for byte in other) for word, other in runs)
    return " ".join(f'"{text}"' for text in texts)
