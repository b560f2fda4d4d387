"""Strategies that aim at the carries, reductions and boundaries which uniform values never reach.

Each one shrinks towards zero, or towards the shortest string.
"""

from hypothesis import strategies as st

from opaquegen.codegen.fields import field_of
from opaquegen.codegen.words.contract import from_words, to_words
from opaquegen.errors import UsageError
from opaquegen.hil.kit.inputs import flip
from opaquegen.hil.kit.near_misses import NEARLY_IDENTITY, spoiled_elements
from opaquegen.reference.field import P, Residue
from opaquegen.reference.ristretto255 import GENERATOR, Element
from opaquegen.reference.scalar import ORDER

EDGE_WORDS = (0, 1, 2, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFE, 0xFFFF_FFFF)
words = st.sampled_from(EDGE_WORDS) | st.integers(0, 2**32 - 1)

_REACH = 39  # one more than 2^256 modulo 2^255 - 19, so a fold of a carry is within it
# Blocks of Poly1305, ChaCha20 and SHA-512, the last's padding, and a second byte for a length.
_BOUNDARIES = (16, 64, 112, 128, 240, 256)


def edges(limit: int, modulus: int) -> list[int]:
    """The numbers near zero and its other representatives, and near the limit and its half."""
    centres = [0, modulus, 2 * modulus, limit // 2, 1 << modulus.bit_length(), limit]
    near = (centre + step for centre in centres for step in range(-_REACH, _REACH + 1))
    return sorted({number for number in near if 0 <= number < limit})


def _require_int(name: str, value: object, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise UsageError(f"give `{name}` as an int of {least} or more, not {value!r}.")


def integers_below(limit: int, modulus: int = P) -> st.SearchStrategy[int]:
    """Numbers in range(limit): near multiples of `modulus`, of extreme words, or uniform."""
    _require_int("limit", limit, 1)
    _require_int("modulus", modulus, 1)
    count = -(-(limit - 1).bit_length() // 32) or 1
    uniform = st.binary(min_size=4 * count, max_size=4 * count).map(int.from_bytes)
    patterned = st.lists(words, min_size=count, max_size=count).map(from_words)
    sharpest = [0, 1, modulus - 1, modulus, modulus + 1, 2 * modulus - 1, 2 * modulus + 1]

    def with_word(number: int, index: int, word: int) -> int:
        changed = list(to_words(number, count))
        changed[index] = word
        return from_words(changed)

    # By index, because Hypothesis would print the whole list whenever it describes the strategy.
    near = edges(limit, modulus)
    edge = st.sampled_from(range(len(near))).map(lambda index: near[index])
    return st.one_of(
        st.sampled_from([*sharpest, limit // 2, limit - 1]),
        edge,
        st.builds(with_word, edge, st.integers(0, count - 1), words),
        patterned,
        uniform,
    ).map(lambda number: number % limit)


def field_elements(modulus: int | str = P) -> st.SearchStrategy[Residue]:
    """Elements modulo a prime. In Montgomery's form, half are extreme as the device holds them."""
    field = field_of(modulus)
    numbers = integers_below(field.p, field.p)
    return (numbers | numbers.map(field.plain)).map(lambda number: Residue(number, field.p))


def scalars(order: int = ORDER, size: int | None = None) -> st.SearchStrategy[bytes]:
    """Little-endian strings of `size` bytes, by default the order's. They need not be below it."""
    _require_int("order", order, 1)
    count = -(-order.bit_length() // 8) if size is None else size
    _require_int("size", count, 0)
    return integers_below(1 << 8 * count, order).map(lambda k: k.to_bytes(count, "little"))


def group_elements() -> st.SearchStrategy[bytes]:
    """Valid encodings of ristretto255 elements, the identity among them."""
    multiples = st.integers(0, 16) | st.integers(ORDER - 16, ORDER - 1)
    return st.one_of(
        multiples.map(lambda k: bytes(k * GENERATOR)),
        st.sampled_from(NEARLY_IDENTITY),
        scalars(P, 64).map(lambda uniform: bytes(Element.from_hash(uniform))),
    )


def bad_group_elements() -> st.SearchStrategy[bytes]:
    """Strings of 32 bytes that encode no element. Most fail just one of the checks."""
    genuine = group_elements().filter(any)
    return genuine.flatmap(lambda element: st.sampled_from(spoiled_elements(element)[1:]))


def messages(max_size: int = 300) -> st.SearchStrategy[bytes]:
    """Strings of up to `max_size` bytes, whose lengths are often at or beside a block's end."""
    _require_int("max_size", max_size, 0)
    near = (end + step for end in (0, *_BOUNDARIES, max_size) for step in (-1, 0, 1))
    sizes = st.sampled_from(sorted({size for size in near if 0 <= size <= max_size}))
    return st.binary(max_size=max_size) | sizes.flatmap(
        lambda size: st.binary(min_size=size, max_size=size)
    )


def damaged(message: bytes) -> st.SearchStrategy[bytes]:
    """Strings that differ from `message`: extended, cut, with a bit flipped, or ending in zeros."""
    extended = st.binary(min_size=1, max_size=3).map(lambda tail: message + tail)
    if not message:
        return extended
    places = st.integers(0, len(message) - 1)
    return st.one_of(
        st.builds(flip, st.just(message), places, st.integers(0, 7)),
        places.map(lambda at: message[:at]),
        places.map(lambda at: message[:at].ljust(len(message), b"\0")),
        extended,
    ).filter(lambda changed: changed != message)
