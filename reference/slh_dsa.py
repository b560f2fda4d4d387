"""Verification of SLH-DSA signatures (FIPS 205), with SHA-256 and 16-byte nodes.

The algorithms' numbers are the standard's.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from hashlib import sha256
from itertools import islice

from opaquegen.reference.errors import AuthError, MessageError
from opaquegen.reference.signature import with_context

NODE_SIZE = 16  # the standard's n
DIGIT_BITS, CHECKSUM_DIGITS = 4, 3
CHAIN_END = 2**DIGIT_BITS - 1
CHAINS = 8 * NODE_SIZE // DIGIT_BITS + CHECKSUM_DIGITS


class AddressType(IntEnum):
    WOTS_HASH = 0
    WOTS_PK = 1
    TREE = 2
    FORS_TREE = 3
    FORS_ROOTS = 4


@dataclass(frozen=True)
class Parameters:
    """A row of the standard's table 2."""

    name: str
    layers: int  # d
    height: int  # h', of the tree in one layer
    fors_trees: int  # k
    fors_height: int  # a

    @property
    def signature_size(self) -> int:
        nodes = 1 + self.fors_trees * (1 + self.fors_height) + self.layers * (CHAINS + self.height)
        return NODE_SIZE * nodes

    @property
    def digest_fields(self) -> tuple[int, int, int]:
        """The bits that choose the FORS leaves, the tree and its leaf. Each takes whole bytes."""
        return self.fors_trees * self.fors_height, (self.layers - 1) * self.height, self.height


SHA2_128S = Parameters("slh_dsa_sha2_128s", layers=7, height=9, fors_trees=14, fors_height=12)
SHA2_128F = Parameters("slh_dsa_sha2_128f", layers=22, height=3, fors_trees=33, fors_height=6)
PARAMETER_SETS = (SHA2_128S, SHA2_128F)


def digits(data: bytes, bits: int, count: int) -> list[int]:
    """base_2b, algorithm 4."""
    number, size = int.from_bytes(data), 8 * len(data)
    return [number >> size - bits * (i + 1) & (1 << bits) - 1 for i in range(count)]


def chain_starts(node: bytes) -> list[int]:
    """The digits that a WOTS+ signature signs: lines 1 to 7 of algorithm 8."""
    message = digits(node, DIGIT_BITS, CHAINS - CHECKSUM_DIGITS)
    checksum = sum(CHAIN_END - digit for digit in message)
    return message + digits((checksum << 4).to_bytes(2), DIGIT_BITS, CHECKSUM_DIGITS)


@dataclass(frozen=True)
class Place:
    """A leaf of one tree in one layer, under one key. It gives each hash its address."""

    seed: bytes
    layer: int
    tree: int
    leaf: int

    def above(self, parameters: Parameters) -> "Place":
        return Place(self.seed, self.layer + 1, *divmod(self.tree, 1 << parameters.height))

    def hash(self, kind: AddressType, second: int, third: int, data: bytes) -> bytes:
        """F, H and T of section 11.2.1. `second` and `third` are the address's last two words."""
        first = 0 if kind is AddressType.TREE else self.leaf
        address = bytes([self.layer]) + self.tree.to_bytes(8) + bytes([kind])
        address += first.to_bytes(4) + second.to_bytes(4) + third.to_bytes(4)
        return sha256(self.seed.ljust(64, b"\0") + address + data).digest()[:NODE_SIZE]

    def chain(self, number: int, node: bytes, start: int, end: int = CHAIN_END) -> bytes:
        """Algorithm 5."""
        for step in range(start, end):
            node = self.hash(AddressType.WOTS_HASH, number, step, node)
        return node

    def climb(self, kind: AddressType, node: bytes, index: int, path: Iterable[bytes]) -> bytes:
        """The root above a leaf: the loops of algorithms 11 and 17."""
        for height, sibling in enumerate(path, 1):
            children = sibling + node if index & 1 else node + sibling
            index >>= 1
            node = self.hash(kind, height, index, children)
        return node


def split_nodes(data: bytes) -> Iterator[bytes]:
    return (data[at : at + NODE_SIZE] for at in range(0, len(data), NODE_SIZE))


def choices(
    parameters: Parameters, key: bytes, randomiser: bytes, message: bytes
) -> tuple[list[int], Place]:
    """What a message's digest chooses: a leaf of each FORS tree, and a place in the first layer."""
    seed = key[:NODE_SIZE]
    inner = randomiser + seed + sha256(randomiser + key + message).digest()
    digest = b"".join(sha256(inner + counter.to_bytes(4)).digest() for counter in range(2))
    fields = []
    for bits in parameters.digest_fields:
        size = (bits + 7) // 8
        fields.append(digest[:size])
        digest = digest[size:]
    tree, leaf = (int.from_bytes(fields[i]) % 2 ** parameters.digest_fields[i] for i in (1, 2))
    fors_leaves = digits(fields[0], parameters.fors_height, parameters.fors_trees)
    return fors_leaves, Place(seed, 0, tree, leaf)


def fors_key(
    parameters: Parameters, place: Place, leaves: Iterable[int], nodes: Iterator[bytes]
) -> bytes:
    """fors_pkFromSig, algorithm 17."""
    roots = b""
    for tree, leaf in enumerate(leaves):
        index = tree << parameters.fors_height | leaf
        node = place.hash(AddressType.FORS_TREE, 0, index, next(nodes))
        path = islice(nodes, parameters.fors_height)
        roots += place.climb(AddressType.FORS_TREE, node, index, path)
    return place.hash(AddressType.FORS_ROOTS, 0, 0, roots)


def wots_key(place: Place, starts: Iterable[int], nodes: Iterator[bytes]) -> bytes:
    """wots_pkFromSig, algorithm 8."""
    ends = (place.chain(number, next(nodes), start) for number, start in enumerate(starts))
    return place.hash(AddressType.WOTS_PK, 0, 0, b"".join(ends))


def tree_root(parameters: Parameters, place: Place, signed: bytes, nodes: Iterator[bytes]) -> bytes:
    """xmss_pkFromSig, algorithm 11."""
    leaf = wots_key(place, chain_starts(signed), nodes)
    return place.climb(AddressType.TREE, leaf, place.leaf, islice(nodes, parameters.height))


def verify(
    parameters: Parameters, key: bytes, signature: bytes, message: bytes, context: bytes = b""
) -> None:
    """Algorithms 24, 20 and 13. It raises if it does not accept."""
    message = with_context(message, context)
    if len(signature) != parameters.signature_size:
        raise MessageError("the signature has the wrong size")
    nodes = split_nodes(signature)
    fors_leaves, place = choices(parameters, key, next(nodes), message)
    node = fors_key(parameters, place, fors_leaves, nodes)
    for _ in range(parameters.layers):
        node, place = tree_root(parameters, place, node, nodes), place.above(parameters)
    if node != key[NODE_SIZE:]:
        raise AuthError("the signature is not of this message")
