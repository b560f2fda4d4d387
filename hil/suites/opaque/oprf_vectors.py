"""An entry of the CFRG's vectors for the OPRF (RFC 9497).

A tree offers the OPRF only inside OPAQUE. Blinding is a registration's first step; the other
steps are put together from the device's own group operations and SHA-512.
"""

from dataclasses import dataclass
from functools import partial

from opaquegen.hil.kit.case import Case, Check, Origin, one_call
from opaquegen.hil.kit.document import Node, Unsupported, quoted
from opaquegen.reference import oprf
from opaquegen.reference.hashing import BLOCK_SIZE, i2osp, with_length

IDENTIFIERS = (
    "ristretto255-SHA512",
    "decaf448-SHAKE256",
    "P256-SHA256",
    "P384-SHA384",
    "P521-SHA512",
)
"""Of RFC 9497's suites. The first is ours."""
_VERIFIABLE_MODES = (1, 2)


@dataclass(frozen=True)
class _Vector:
    private_key: bytes
    input: bytes
    blind: bytes
    blinded: bytes
    evaluated: bytes
    output: bytes


def cases(entry: Node) -> list[Case]:
    entry.allow_only(
        "identifier", "mode", "hash", "groupDST", "seed", "keyInfo", "skSm", "pkSm", "vectors"
    )
    if (identifier := entry["identifier"].choice(IDENTIFIERS)) != IDENTIFIERS[0]:
        raise Unsupported(f"another OPRF suite, {quoted(identifier)}")
    if entry["mode"].number() in _VERIFIABLE_MODES:
        raise Unsupported("an OPRF mode that OPAQUE does not use")
    if entry["mode"].number() != oprf.MODE_OPRF:
        raise entry["mode"].error("must be 0, 1 or 2")
    if entry.has("hash"):
        entry["hash"].choice(["SHA512"])
    if entry["groupDST"].hex() != oprf.HASH_TO_GROUP_DST:
        raise entry["groupDST"].error(f"is not RFC 9497's, {oprf.HASH_TO_GROUP_DST.hex()}")
    key = entry["skSm"].hex(32)
    derive = partial(_check_key, entry["seed"].hex(oprf.SEED_SIZE), entry["keyInfo"].hex(), key)
    found = [Case(entry["skSm"].place, Origin.KNOWN, derive)]
    if entry.has("pkSm"):
        place, answer = entry["pkSm"].place, {"out": entry["pkSm"].hex(32)}
        found += [
            one_call(place, Origin.KNOWN, "ristretto255_mul_base", scalar=key, published=answer)
        ]
    for batch in entry["vectors"].items():
        scripts = [partial(_check_vector, vector) for vector in _unbatch(batch, key)]
        found += [Case(batch.place, Origin.KNOWN, script) for script in scripts]
    return found


def _unbatch(batch: Node, private_key: bytes) -> list[_Vector]:
    count = batch["Batch"].number()

    def column(name: str, size: int | None) -> list[bytes]:
        field = batch[name]
        if (given := field.text().count(",") + 1) != count:
            raise field.error(f'has {given} values, and "Batch" says {count}')
        pieces = field.text().split(",")
        return [Node(piece, field.entry, field.path).hex(size) for piece in pieces]

    sizes = {
        "Input": None,
        "Blind": 32,
        "BlindedElement": 32,
        "EvaluationElement": 32,
        "Output": 64,
    }
    batch.allow_only("Batch", *sizes)
    columns = [column(name, size) for name, size in sizes.items()]
    return [_Vector(private_key, *row) for row in zip(*columns, strict=True)]


def _check_key(seed: bytes, info: bytes, private_key: bytes, check: Check) -> None:
    """Check DeriveKeyPair. It retries only once in 2^252 seeds, so one round is enough."""
    tag = oprf.DERIVE_KEY_PAIR_DST + i2osp(len(oprf.DERIVE_KEY_PAIR_DST), 1)
    message = seed + with_length(info) + i2osp(0, 1)
    b0 = check("sha512", message=bytes(BLOCK_SIZE) + message + i2osp(64, 2) + b"\0" + tag)["digest"]
    b1 = check("sha512", message=b0 + b"\1" + tag)["digest"]
    check("scalar_reduce", wide=b1, published={"out": private_key})


def _check_vector(vector: _Vector, check: Check) -> None:
    check(
        "opaque_client_register_start",
        password=vector.input,
        random=vector.blind + bytes(32),
        published={"request": vector.blinded},
    )
    check(
        "ristretto255_mul",
        scalar=vector.private_key,
        element=vector.blinded,
        published={"out": vector.evaluated},
    )
    inverse = check("scalar_invert", scalar=vector.blind)["out"]
    unblinded = check("ristretto255_mul", scalar=inverse, element=vector.evaluated)["out"]
    message = with_length(vector.input) + with_length(unblinded) + b"Finalize"
    check("sha512", message=message, published={"digest": vector.output})
