"""Makes valid signatures to test the verifiers with. None of this is secure signing.

Each function returns the arguments of a verification.
"""

from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import Any

from opaquegen.hil.suites.signature.sources import PERIOD, repeating
from opaquegen.reference import ml_dsa, slh_dsa
from opaquegen.reference.ml_dsa import Hints, N, Polynomial
from opaquegen.reference.signature import with_context
from opaquegen.reference.slh_dsa import CHAINS, NODE_SIZE, AddressType, Place

Signed = dict[str, Any]


def encode_hints(parameters: ml_dsa.Parameters, hints: Hints) -> bytes:
    positions = bytes(position for row in hints for position in row)
    return positions.ljust(parameters.omega, b"\0") + bytes(accumulate(map(len, hints)))


def _encode_z(parameters: ml_dsa.Parameters, z: Sequence[Polynomial]) -> bytes:
    shifted = ([parameters.gamma1 - x for x in each] for each in z)
    return b"".join(ml_dsa.pack(each, parameters.z_bits) for each in shifted)


def zero_key(parameters: ml_dsa.Parameters, rho: bytes) -> bytes:
    """A key whose t1 is zero. Then w does not depend on the challenge, so any z can be signed."""
    return rho.ljust(parameters.key_size, b"\0")


def with_zero_key(
    parameters: ml_dsa.Parameters,
    rho: bytes,
    z: Sequence[Polynomial],
    hints: Hints,
    message: bytes = b"",
    context: bytes = b"",
    key_hash: bytes | None = None,
) -> Signed:
    """Its commitment is right for this z, these hints and this key hash, whatever they are."""
    key = zero_key(parameters, rho)
    key_hash = key_hash or ml_dsa.hash_of(key)
    mu = ml_dsa.hash_of(key_hash + with_context(message, context))
    commitment = ml_dsa.commitment_to(parameters, mu, ml_dsa.approximate_w(key, [0] * N, z), hints)
    signature = commitment + _encode_z(parameters, z) + encode_hints(parameters, hints)
    given = {"key_hash": key_hash, "key": key, "signature": signature}
    return given | {"message": message, "context": context}


def short_ml_dsa(
    parameters: ml_dsa.Parameters, random: Random, message: bytes, context: bytes
) -> Signed:
    """A signature that costs as much to verify as any other, but is cheap to send."""
    limit, count = parameters.gamma1 - parameters.beta - 1, 8 * PERIOD // parameters.z_bits
    pattern = [random.randint(-limit, limit) for _ in range(count)]
    z = [
        [pattern[(N * column + i) % count] for i in range(N)]
        for column in range(parameters.columns)
    ]
    per_row = parameters.omega // parameters.rows
    hints = [sorted(random.sample(range(N), per_row)) for _ in range(parameters.rows)]
    return with_zero_key(parameters, random.randbytes(32), z, hints, message, context)


def full_ml_dsa(
    parameters: ml_dsa.Parameters, random: Random, message: bytes, context: bytes
) -> Signed:
    """With a key like a real one, t = A * s. y is so small that z is never out of range."""

    def vector(limit: int) -> list[Polynomial]:
        return [random.choices(range(-limit, limit + 1), k=N) for _ in range(parameters.columns)]

    def high(r: int) -> int:
        return ml_dsa.decompose(parameters, r)[0]

    rho, s, zero = random.randbytes(32), vector(parameters.eta), [0] * N
    t = ml_dsa.approximate_w(zero_key(parameters, rho), zero, s)
    t1 = ([x + 2**12 - 1 >> ml_dsa.DROPPED_BITS for x in row] for row in t)
    key = rho + b"".join(ml_dsa.pack(row, ml_dsa.T1_BITS) for row in t1)
    mu = ml_dsa.hash_of(ml_dsa.hash_of(key) + with_context(message, context))
    while True:
        y = vector(parameters.gamma1 - 2 * parameters.beta - 1)
        w = ml_dsa.approximate_w(key, zero, y)
        commitment = ml_dsa.commitment_to(parameters, mu, w, [()] * parameters.rows)
        c = ml_dsa.sample_in_ball(parameters, commitment)
        z = [_plus_product(*columns, c) for columns in zip(y, s, strict=True)]
        seen = ml_dsa.approximate_w(key, c, z)
        rows = zip(w, seen, strict=True)
        hints = [[i for i in range(N) if high(row[i]) != high(other[i])] for row, other in rows]
        fits = sum(map(len, hints)) <= parameters.omega
        if fits and ml_dsa.commitment_to(parameters, mu, seen, hints) == commitment:
            signature = commitment + _encode_z(parameters, z) + encode_hints(parameters, hints)
            given = {"key_hash": ml_dsa.hash_of(key), "key": key, "signature": signature}
            return given | {"message": message, "context": context}


def _plus_product(y: Polynomial, s: Polynomial, c: Polynomial) -> Polynomial:
    """y + s * c, with signed coefficients."""
    product = [a * b for a, b in zip(ml_dsa.ntt(s), ml_dsa.ntt(c), strict=True)]
    half = ml_dsa.Q // 2
    terms = zip(y, ml_dsa.inverse_ntt(product), strict=True)
    return [a + (b + half) % ml_dsa.Q - half for a, b in terms]


def short_slh_dsa(
    parameters: slh_dsa.Parameters,
    random: Random,
    message: bytes,
    context: bytes,
    root_error: int = 0,
) -> Signed:
    """A signature that costs as much to verify as any other, but is quick to make and to send.

    Any nodes will do below the top layer, as they only decide what that layer must sign. There only
    one leaf gets a secret key, and the last node is drawn until the digest chooses that leaf.
    `root_error` is XORed into the key's root, so that only the last comparison fails.
    """
    seed, secrets = random.randbytes(NODE_SIZE), random.randbytes(NODE_SIZE * CHAINS)
    top = Place(seed, parameters.layers - 1, 0, random.getrandbits(parameters.height))
    leaf = slh_dsa.wots_key(top, [0] * CHAINS, slh_dsa.split_nodes(secrets))
    lower_size = parameters.signature_size - NODE_SIZE * (CHAINS + parameters.height)
    lower = repeating(random.randbytes(PERIOD), lower_size)
    nodes = slh_dsa.split_nodes(lower)
    randomiser, signed = next(nodes), with_context(message, context)
    while True:
        path = random.randbytes(NODE_SIZE * parameters.height)
        root = top.climb(AddressType.TREE, leaf, top.leaf, slh_dsa.split_nodes(path))
        key = seed + (int.from_bytes(root) ^ root_error).to_bytes(NODE_SIZE)
        fors_leaves, place = slh_dsa.choices(parameters, key, randomiser, signed)
        if place.tree >> (parameters.layers - 2) * parameters.height == top.leaf:
            break
    node = slh_dsa.fors_key(parameters, place, fors_leaves, nodes)
    while place != top:
        node, place = slh_dsa.tree_root(parameters, place, node, nodes), place.above(parameters)
    chains = enumerate(zip(slh_dsa.split_nodes(secrets), slh_dsa.chain_starts(node), strict=True))
    wots = b"".join(top.chain(number, secret, 0, end) for number, (secret, end) in chains)
    return {"key": key, "signature": lower + wots + path, "message": message, "context": context}


def short(
    parameters: ml_dsa.Parameters | slh_dsa.Parameters,
    random: Random,
    message: bytes = b"",
    context: bytes = b"",
) -> Signed:
    if isinstance(parameters, ml_dsa.Parameters):
        return short_ml_dsa(parameters, random, message, context)
    return short_slh_dsa(parameters, random, message, context)
