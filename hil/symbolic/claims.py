"""What a primitive contributes to the proof. It is `PROOF`, in `proof.py` in its suite's folder."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opaquegen.codegen.parts.part import Recipe
from opaquegen.hil.calls.parameters import Arguments
from opaquegen.hil.symbolic.contracts import Contract
from opaquegen.hil.symbolic.oracle import StandIn
from opaquegen.reference.exchange import State


@dataclass(frozen=True)
class Chain:
    """Calls that are proved one after another. Each takes the state that the one before it left.

    All other arguments are unrelated to those of the earlier calls. They derive from the
    descriptions of the operations.
    """

    operations: tuple[str, ...]
    sampled: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """By the name of an argument: the values of a `Number`, or other lengths than the usual."""
    refused: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """Likewise, those that are out of range. For a string, the default is one byte too many."""
    assume: Callable[[Sequence[Arguments]], None] | None = None
    """Takes the arguments of all the calls before the last is made, and may `exclude` some."""
    mismatched: bool = False
    """Whether the last call must refuse the state. One sample is then enough."""


def chain(*operations: str, **rest: Any) -> Chain:
    return Chain(operations, **rest)


@dataclass(frozen=True)
class SuiteProof:
    chains: tuple[Chain, ...] = ()
    contracts: Callable[[Recipe], Iterable[Contract]] = lambda _recipe: ()
    """Of this primitive's functions, for the proofs of those who call them."""
    stand_ins: tuple[StandIn, ...] = ()
    """For the same functions in the oracle."""
    hooks: tuple[str, ...] = ()
    """Functions that lead to the application's code, which is taken to change nothing of ours."""
    layouts: Mapping[str, Callable[[State], Any]] = field(default_factory=dict)
    """By C type: the bytes of a state that serves many calls, from the oracle's state.

    Every call must leave exactly those, so what holds for one call holds for any number. An adapter
    in a chain is run only on the oracle, and so can give the next call any state.
    """
