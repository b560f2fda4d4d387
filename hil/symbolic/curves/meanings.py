"""What a field element means to the C that calls the formulas.

Each formula has an `Operation`, which says what its outputs mean, given what its inputs mean. The
operations are the lemmas that the proof of a multiplication rests on. docs/proofs.md lists them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from opaquegen.hil.symbolic.terms import Bits, Integer, bits_of, from_bits

_Owner = TypeVar("_Owner")

Operation = Callable[..., Sequence[Any]]
"""Takes a word or a tuple of meanings for each input. Gives the meaning of each element of each
output, and then the returned bit if there is one. May raise `Meaningless`."""


class Meaningless(Exception):
    """The inputs of an operation are not what it is for. Its outputs then mean this exception.

    That is no fault in itself: after a bad encoding, C computes on garbage and discards it.
    """


@dataclass(frozen=True)
class Number:
    """The element's words hold exactly this number."""

    bits: Bits

    @staticmethod
    def of(value: Integer) -> "Number":
        return Number(bits_of(value))

    @property
    def value(self) -> Integer:
        return from_bits(self.bits)


@dataclass(frozen=True)
class Part:
    """One element of a structure that a formula gave. Owners are compared by identity."""

    owner: object
    index: int


def parts(owner: object, count: int = 4) -> list[Any]:
    return [Part(owner, index) for index in range(count)]


def whole(meanings: Sequence[Any], kind: type[_Owner], name: str) -> _Owner:
    """The structure whose parts these are, all in their places."""
    first = expect(meanings[0], Part, name)
    if not isinstance(first.owner, kind) or list(meanings) != parts(first.owner, len(meanings)):
        raise mistaken(meanings, name)
    return first.owner


def expect(meaning: object, kind: type[_Owner], name: str) -> _Owner:
    if not isinstance(meaning, kind):
        raise mistaken([meaning], name)
    return meaning


def mistaken(meanings: Sequence[object], name: str) -> Meaningless:
    """Why these are not what `name` says. An earlier cause is the better explanation."""
    causes = (each for each in meanings if isinstance(each, Meaningless))
    return next(causes, Meaningless(f"what should be {name} is not shown to be"))
