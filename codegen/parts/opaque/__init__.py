"""OPAQUE's client and server, and the OPRF beneath them."""

import re

from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference import opaque, oprf
from opaquegen.reference.hashing import dst_prime


def _files(recipe: Recipe) -> Files:
    return recipe.render(
        "opaque",
        "include/opaquegen/opaque.h",
        "src/og_oprf.h",
        "src/og_oprf.c",
        "src/og_opaque_shared.h",
        "src/og_opaque_shared.c",
        "src/og_opaque_client.c",
        "src/og_opaque_server.c",
        opaque=opaque,
        hash_to_group_dst=_c_string(dst_prime(oprf.HASH_TO_GROUP_DST)),
        derive_key_pair_dst=_c_string(dst_prime(oprf.DERIVE_KEY_PAIR_DST)),
    )


def _c_string(data: bytes) -> str:
    """Adjacent C literals. Hex bytes get their own, or C would read a following "a" as a digit."""
    runs = re.findall(rb"([\w-]+)|([^\w-]+)", data)
    texts = (word.decode() or "".join(f"\\x{byte:02x}" for byte in other) for word, other in runs)
    return " ".join(f'"{text}"' for text in texts)


PART = Part("opaque", _files, needs=("exchange",), offers="OPAQUE (RFC 9807), client and server")
