"""The values of ML-KEM's self-test."""

from opaquegen.codegen.parts.part import SelfTest
from opaquegen.reference.known_answers.ml_kem import ENCAPSULATION as KNOWN


def _values() -> dict[str, bytes]:
    return {
        "draws": KNOWN.d + KNOWN.z + KNOWN.m,
        "known_secret": KNOWN.secret,
        "known_rejection": KNOWN.rejection,
    }


SELF_TEST = SelfTest(
    "All three functions of ml_kem.h, and the implicit rejection of an altered ciphertext. Its "
    "keys and ciphertext take 4,672 bytes of stack.",
    _values,
)
