"""The values of ristretto255's self-test."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference import scalar
from opaquegen.reference.known_answers.ristretto255 import BAD_ENCODINGS, FROM_HASH
from opaquegen.reference.ristretto255 import GENERATOR, Element


def _values() -> dict[str, bytes]:
    digest, element = FROM_HASH[0]
    k = int.from_bytes(digest, "little") % scalar.ORDER
    total = k * k * Element.decode(element) + k * GENERATOR
    return {
        "digest": digest,
        "known_element": element,
        "known_sum": bytes(total),
        "bad_encoding": BAD_ENCODINGS[-1],
    }


SELF_TEST = SelfTest(
    "Every function of ristretto255.h.",
    _values,
)
