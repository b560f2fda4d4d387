"""The base OPRF of RFC 9497 (mode 0) with the suite ristretto255-SHA512. Not constant-time."""

from opaquegen.reference import scalar
from opaquegen.reference.errors import ArgumentError, MessageError, RandomError
from opaquegen.reference.exchange import Random, check_size, check_strings, draw
from opaquegen.reference.hashing import expand_message_xmd, i2osp, sha512, with_length
from opaquegen.reference.ristretto255 import GENERATOR, IDENTITY, Element

__all__ = ["blind", "blind_evaluate", "derive_key_pair", "evaluate", "finalize"]

MODE_OPRF = 0
SEED_SIZE = 32
CONTEXT_STRING = b"OPRFV1-" + i2osp(MODE_OPRF, 1) + b"-ristretto255-SHA512"
HASH_TO_GROUP_DST = b"HashToGroup-" + CONTEXT_STRING
DERIVE_KEY_PAIR_DST = b"DeriveKeyPair" + CONTEXT_STRING


def hash_to_group(data: bytes) -> Element:
    """HashToGroup (section 4.1). Also refuses an input that is too long or gives the identity."""
    check_strings(input=data)
    element = Element.from_hash(expand_message_xmd(data, HASH_TO_GROUP_DST, 64))
    if element == IDENTITY:
        raise ArgumentError("this input hashes to the identity element")
    return element


def hash_to_scalar(data: bytes, dst: bytes) -> int:
    """Section 4.1."""
    return scalar.from_bytes(expand_message_xmd(data, dst, 64))


def random_scalar(random: Random) -> int:
    """Section 4.7.2. Zero is refused, not drawn again: only a broken source gives it."""
    value = scalar.from_bytes(draw(random, 64))
    if value == 0:
        raise RandomError("the random source gave a zero scalar")
    return value


def derive_private_key(seed: bytes, info: bytes) -> int:
    """DeriveKeyPair (section 3.2.1), without computing the public key."""
    check_size("seed", seed, SEED_SIZE)
    check_strings(info=info)
    derive_input = seed + with_length(info)
    for counter in range(256):
        if private_key := hash_to_scalar(derive_input + i2osp(counter, 1), DERIVE_KEY_PAIR_DST):
            return private_key
    raise ArgumentError("this seed gives no key")


def derive_key_pair(seed: bytes, info: bytes) -> tuple[int, Element]:
    """Section 3.2.1."""
    private_key = derive_private_key(seed, info)
    return private_key, private_key * GENERATOR


def blind(data: bytes, random: Random) -> tuple[int, Element]:
    """Section 3.3.1: the client's secret blind, and the element for the server. Draws 64 bytes."""
    input_element = hash_to_group(data)
    blinding = random_scalar(random)
    return blinding, blinding * input_element


def blind_evaluate(private_key: int, blinded_element: Element) -> Element:
    """Section 3.3.1: the server's answer."""
    return _secret("private_key", private_key) * _received(blinded_element)


def finalize(data: bytes, blinding: int, evaluated_element: Element) -> bytes:
    """Section 3.3.1: the client's 64 bytes of output."""
    check_strings(input=data)
    inverse = scalar.invert(_secret("blinding", blinding))
    return _output(data, inverse * _received(evaluated_element))


def evaluate(private_key: int, data: bytes) -> bytes:
    """Section 3.3.1: the same output, for one who knows both the key and the input."""
    return _output(data, _secret("private_key", private_key) * hash_to_group(data))


def _secret(name: str, value: int) -> int:
    """With a scalar of zero, the output would depend on no secret."""
    if value % scalar.ORDER == 0:
        raise ArgumentError(f"{name} is zero modulo the group order")
    return value


def _received(element: Element) -> Element:
    """Refuse the identity, as DeserializeElement does (section 4.1). `Element.decode` does not."""
    if element == IDENTITY:
        raise MessageError("the identity element is not allowed here")
    return element


def _output(data: bytes, unblinded_element: Element) -> bytes:
    return sha512(with_length(data) + with_length(bytes(unblinded_element)) + b"Finalize")
