"""ChaCha20's block function and Poly1305's routines are contracts. Callers prove the rest."""

import struct
from collections.abc import Callable
from functools import partial
from typing import Any

from opaquegen.codegen.parts.chacha20poly1305 import poly1305
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.words.contract import Operand
from opaquegen.codegen.words.program import Routine
from opaquegen.hil.symbolic.claims import SuiteProof
from opaquegen.hil.symbolic.contracts import (
    Contract,
    Kind,
    Layer,
    Pointer,
    abstract,
    by_the_routine_prover,
    byte_array,
    output,
)
from opaquegen.hil.symbolic.memory import Memory
from opaquegen.hil.symbolic.oracle import StandIn
from opaquegen.hil.symbolic.rounds import prove_rounds
from opaquegen.hil.symbolic.sums import Sums, Word
from opaquegen.hil.symbolic.terms import Function, Integer, from_bytes, is_reduced
from opaquegen.reference import chacha20poly1305 as rfc

_BLOCK_SIZE = 64


def _block(key: int, counter: int, nonce: int) -> Any:
    key_bytes = key.to_bytes(rfc.KEY_SIZE, "little")
    return from_bytes(
        rfc.chacha20_block(key_bytes, counter, nonce.to_bytes(rfc.NONCE_SIZE, "little"))
    )


BLOCK = Function("ChaCha20's block function", 8 * _BLOCK_SIZE, _block)


def _chacha20_block(key: Any, counter: Integer, nonce: Any) -> Any:
    assert (len(key), len(nonce)) == (rfc.KEY_SIZE, rfc.NONCE_SIZE)
    return BLOCK(from_bytes(key), counter, from_bytes(nonce)).to_bytes(_BLOCK_SIZE, "little")


def _block_effect(words: Any) -> dict[str, Any]:
    constant, key, counter, nonce = words[:16], words[16:48], words[48:52], words[52:]
    if not isinstance(constant, bytes) or constant != rfc.CONSTANT:
        raise Unproved("the input of og_chacha20_block does not begin with ChaCha20's constant")
    return {"out": _chacha20_block(key, from_bytes(counter), nonce)}


def _layout(sums: Sums, memory: Memory) -> tuple[list[int], list[Word]]:
    words: list[Any] = [*struct.unpack("<4I", rfc.CONSTANT), *(sums.unknown() for _ in range(12))]
    result: list[Any] = rfc.block_words(words)
    return [memory.allocate(_BLOCK_SIZE, None, writable=True), memory.allocate_words(words)], result


def _names_of_sums() -> list[str]:
    """In the order in which `block_words` computes them."""
    names = [
        f"the {which} sum in QUARTERROUND{quarter} of double round {turn + 1}"
        for turn in range(rfc.DOUBLE_ROUNDS)
        for quarter in rfc.COLUMNS + rfc.DIAGONALS
        for which in ("first", "second", "third", "fourth")
    ]
    return names + [f"word {index} of the block" for index in range(_BLOCK_SIZE // 4)]


def _below(operand: Operand) -> Kind:
    """A number within the bound that a routine was proved for."""

    def checked(value: Integer) -> Integer:
        if not is_reduced(value, operand.bound.limit):
            raise Unproved(f"is not shown to be {operand.bound.name}")
        return value

    return Kind(operand.name, 4 * operand.words, 4, checked, checked)


_LOOSE = abstract("Poly1305's accumulator", 20)
_ACCUMULATOR = Kind(
    _LOOSE.name,
    _LOOSE.size,
    _LOOSE.alignment,
    lambda content: 0 if isinstance(content, int) and content == 0 else _LOOSE.meaning(content),
    _LOOSE.content,
)
"""It need not be reduced. Its meaning is its remainder modulo p."""


def _restated(routine: Routine, effect: Callable[..., Integer]) -> Contract:
    """`effect` must say what the routine's own contract does."""
    proved, loose = routine.contract, poly1305.absorption().contract.result.bound

    def kind(operand: Operand) -> Kind:
        return _ACCUMULATOR if operand.bound == loose else _below(operand)

    return Contract(
        f"og_{proved.name}",
        Layer.ROUTINES,
        proved.equation,
        (output("out", kind(proved.result)), *(Pointer(o.name, kind(o)) for o in proved.operands)),
        lambda **operands: {"out": effect(**operands)},
        same=tuple(("out", o.name) for o in proved.operands if o.words == proved.result.words),
        proof=by_the_routine_prover,
    )


def _contracts(_recipe: object) -> list[Contract]:
    words = byte_array(_BLOCK_SIZE, alignment=4)
    return [
        Contract(
            "og_chacha20_block",
            Layer.ROUNDS,
            "is the block function of RFC 8439",
            (output("out", words), Pointer("words", words)),
            _block_effect,
            proof=partial(prove_rounds, _layout, _names_of_sums()),
        ),
        _restated(poly1305.absorption(), lambda h, m, r: (h + m) * r % rfc.P),
        _restated(poly1305.reduction(), lambda h: h),
        _restated(poly1305.tag(), lambda h, s: (h + s) % 2**128),
    ]


PROOF = SuiteProof(
    contracts=_contracts, stand_ins=(StandIn(rfc, "chacha20_block", _chacha20_block),)
)
