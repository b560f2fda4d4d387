"""The group's operations are contracts. In them, an element means its encoding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.parts.ristretto255.formulas import comb_shape
from opaquegen.hil.suites.ristretto255 import proof_encodings, proof_points
from opaquegen.hil.suites.ristretto255.proof_group import (
    FROM_HASH,
    GENERATOR_ENCODING,
    MULTIPLY,
    is_valid,
)
from opaquegen.hil.suites.ristretto255.proof_multiples import SCALAR_PRODUCT, SCALAR_SUM
from opaquegen.hil.suites.scalar.proof import SCALAR
from opaquegen.hil.symbolic.claims import SuiteProof, chain
from opaquegen.hil.symbolic.contracts import (
    Contract,
    Count,
    Kind,
    Layer,
    Pointer,
    abstract,
    output,
)
from opaquegen.hil.symbolic.curves import ladder
from opaquegen.hil.symbolic.curves.discharge import Representation, Theory
from opaquegen.hil.symbolic.curves.meanings import Number
from opaquegen.hil.symbolic.oracle import StandIn, Symbolic
from opaquegen.hil.symbolic.terms import Integer, from_bytes, unset
from opaquegen.reference.errors import MessageError
from opaquegen.reference.ristretto255 import Element
from opaquegen.reference.scalar import ORDER

LARGEST_BATCH = 5


def _number(element: Any) -> Any:
    return element.encoding if isinstance(element, _AnyElement) else from_bytes(bytes(element))


@dataclass(frozen=True, eq=False)
class _AnyElement(Symbolic):
    """What the oracle has in place of an `Element`."""

    encoding: Any

    def __bytes__(self) -> Any:
        return self.encoding.to_bytes(32, "little")

    def __eq__(self, other: object) -> Any:
        return self.encoding == _number(other)

    def __rmul__(self, k: Integer) -> "_AnyElement":
        return _times(self, k)


def _times(element: object, k: Integer) -> _AnyElement:
    return _AnyElement(MULTIPLY(k % ORDER, _number(element)))


def _decode(data: Any) -> _AnyElement:
    if len(data) != 32 or not is_valid(from_bytes(data)):
        raise MessageError("not the encoding of a ristretto255 element")
    return _AnyElement(from_bytes(data))


def _derive(digest: Any) -> _AnyElement:
    assert len(digest) == 64
    return _AnyElement(FROM_HASH(from_bytes(digest)))


def _little_endian(name: str, size: int) -> Kind:
    return Kind(name, size, 1, lambda content: content, lambda meaning: meaning)


ENCODING = _little_endian("an encoding", 32)
POINT = abstract("a normalised point", 128)
_DOUBLED_POINT = abstract("a product", 128)
_ENCODED_PRODUCT = abstract("a product", 32, alignment=1)


def _decoded(encoding: Integer, **others: Integer) -> dict[str, Integer]:
    return {"result": 1, "p": encoding, **others} if is_valid(encoding) else {"result": 0}


def _claims(recipe: Recipe) -> Iterator[Contract]:
    product = _ENCODED_PRODUCT if recipe.small else _DOUBLED_POINT
    yield Contract(
        "og_point_decode",
        Layer.CURVES,
        "decodes as RFC 9496 does",
        (output("p", POINT), Pointer("encoding", ENCODING)),
        _decoded,
    )
    yield Contract(
        "og_point_from_hash",
        Layer.CURVES,
        "derives an element as RFC 9496 does",
        (output("p", POINT), Pointer("digest", _little_endian("a hash", 64))),
        lambda digest: {"p": FROM_HASH(digest)},
    )
    yield Contract(
        "og_group_mul",
        Layer.CURVES,
        "gives k times p",
        (output("r", product), Pointer("k", SCALAR), Pointer("p", POINT)),
        lambda k, p: {"r": MULTIPLY(k, p)},
    )
    yield Contract(
        "og_group_mul_pair",
        Layer.CURVES,
        "gives k0 times p, and k1 times p",
        (
            output("r", product, count=2),
            Pointer("k0", SCALAR),
            Pointer("k1", SCALAR),
            Pointer("p", POINT, writes=True),
        ),
        lambda k0, k1, p: {"r": [MULTIPLY(k0, p), MULTIPLY(k1, p)]},
    )
    yield Contract(
        "og_group_mul_base",
        Layer.CURVES,
        "gives k times the generator",
        (output("r", product), Pointer("k", SCALAR)),
        lambda k: {"r": MULTIPLY(k, GENERATOR_ENCODING)},
    )
    yield Contract(
        "og_group_encode",
        Layer.CURVES,
        f"encodes 1 to {LARGEST_BATCH} products",
        (
            output("out", ENCODING, count="count"),
            Pointer("products", product, count="count"),
            Count("count", range(1, LARGEST_BATCH + 1)),
        ),
        lambda products, count: {"out": products},
    )
    yield Contract(
        "og_group_encode_and_decode",
        Layer.CURVES,
        "decodes an element and, if that is valid, encodes a product",
        (
            output("out", ENCODING),
            Pointer("product", product),
            output("p", POINT),
            Pointer("encoding", ENCODING),
        ),
        lambda product, encoding: _decoded(encoding, out=product),
    )


def _any_scalar() -> tuple[Integer, list[Number]]:
    k = unset(256) % ORDER
    return k, [Number.of(k)]


def _theory(recipe: Recipe) -> Theory:
    operations = {**ladder.OPERATIONS, **proof_points.OPERATIONS, **proof_encodings.OPERATIONS}
    if comb := comb_shape(recipe):
        operations["og_comb_add_affine"] = partial(proof_points.add_affine, comb)
    representations = {
        SCALAR: Representation(_any_scalar),
        POINT: proof_encodings.NORMALISED_POINT,
        _DOUBLED_POINT: proof_encodings.DOUBLED_POINT,
        _ENCODED_PRODUCT: proof_encodings.ENCODED,
        ENCODING: proof_encodings.ENCODED,
    }
    scalars = {
        "og_sc_mul": lambda a, b: {"r": SCALAR_PRODUCT(a, b)},
        "og_sc_add": lambda a, b: {"r": SCALAR_SUM(a, b)},
    }
    return Theory(operations, representations, scalars)


def _contracts(recipe: Recipe) -> list[Contract]:
    theory = _theory(recipe)
    return [replace(contract, proof=theory.prove) for contract in _claims(recipe)]


PROOF = SuiteProof(
    chains=(
        chain("ristretto255_validate"),
        chain("ristretto255_mul_base"),
        chain("ristretto255_mul"),
    ),
    contracts=_contracts,
    stand_ins=(
        StandIn(Element, "decode", _decode),
        StandIn(Element, "from_hash", _derive),
        StandIn(Element, "__rmul__", _times),
    ),
)
