"""The built-in cases. Each states the status that it must give, as well as asking the oracle."""

import json
from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from opaquegen.hil.calls.parameters import counting
from opaquegen.hil.kit.case import Case, Check, Origin, edge_case
from opaquegen.hil.kit.inputs import arbitrary, flip, overwrite, text
from opaquegen.hil.kit.near_misses import wrong_lengths
from opaquegen.hil.suites.signature import signing
from opaquegen.hil.suites.signature.functions import PARAMETER_SETS, ParameterSet, function_of
from opaquegen.hil.suites.signature.sources import NO_CALLBACK, repeating
from opaquegen.reference import ml_dsa, slh_dsa
from opaquegen.reference.errors import ArgumentError, AuthError, MessageError
from opaquegen.reference.ml_dsa import ML_DSA_44, Hints, N, Polynomial, Q
from opaquegen.reference.signature import LONGEST_CONTEXT, with_context
from opaquegen.reference.slh_dsa import SHA2_128S

_OK, _ARGUMENT, _MESSAGE, _AUTH = 0, ArgumentError.status, MessageError.status, AuthError.status

_RHO = bytes(32)
# With these seeds, ML-DSA-44's matrix draws the candidates q - 1, which it keeps, and q.
_RHO_OF_CLOSE_CANDIDATES = [number.to_bytes(32, "little") for number in (124, 13181)]
# With this seed, a challenge of ML-DSA-44 draws the highest position that a step can take.
_SEED_OF_CLOSE_POSITION = 5
_AROUND_A_READ = (1023, 1025)  # a verifier reads 512 or 1,024 bytes of a message at a time


def _expect(check: Check, each: ParameterSet, status: int, /, **arguments: Any) -> None:
    check(function_of(each), published={"status": status}, **arguments)


@cache
def known_answers() -> dict[str, signing.Signed]:
    """The arguments of one valid signature of NIST's, by the operation that takes them."""
    stored = json.loads(Path(__file__).with_name("known_answers.json").read_bytes())["arguments"]
    return {
        name: {key: b64decode(data) for key, data in each.items()} for name, each in stored.items()
    }


def _known_answer(operation: str) -> Case:
    arguments = known_answers()[operation]
    return Case(
        "known answer",
        Origin.KNOWN,
        lambda check: check(operation, published={"status": _OK}, **arguments),
    )


# Both schemes


def _lengths(check: Check, each: ParameterSet) -> None:
    for size in _AROUND_A_READ:
        message = repeating(counting(size), size)
        signed = signing.short(each, Random(0), message, counting(LONGEST_CONTEXT))
        _expect(check, each, _OK, **signed)
    _expect(check, each, _ARGUMENT, **signed | {"context": counting(256), "signature": b""})
    for name in ("key", "signature") if each is ML_DSA_44 else ("signature",):
        for wrong in wrong_lengths(signed[name]):
            _expect(check, each, _MESSAGE, **signed | {name: wrong})


def _faults(check: Check, each: ParameterSet, **failing_at: Sequence[int]) -> None:
    signed = signing.short(each, Random(0), b"message")
    for name, offsets in failing_at.items():
        _expect(check, each, _ARGUMENT, **signed, **{f"{name}_fault": NO_CALLBACK})
        for offset in offsets:
            _expect(check, each, _MESSAGE, **signed, **{f"{name}_fault": offset})
    one_byte = signed | {"message": b"1", "message_fault": NO_CALLBACK}
    _expect(check, each, _ARGUMENT, **one_byte)


# ML-DSA


def _z_with(each: ml_dsa.Parameters, first: int = 0, last: int = 0) -> list[Polynomial]:
    z = [[0] * N for _ in range(each.columns)]
    z[0][0], z[-1][-1] = first, last
    return z


def _hints_in(each: ml_dsa.Parameters, *first_rows: Sequence[int]) -> Hints:
    return [*first_rows, *[()] * (each.rows - len(first_rows))]


def _range_of_z(check: Check, each: ml_dsa.Parameters) -> None:
    """They also have as many hints as there can be, and an empty source with no callback."""
    limit = each.gamma1 - each.beta
    hints = _hints_in(each, [], [0], range(1, each.omega - 1), [N - 1])
    for status, first, last in ((_OK, 1 - limit, limit - 1), (_AUTH, limit, 0), (_AUTH, 0, -limit)):
        signed = signing.with_zero_key(each, _RHO, _z_with(each, first, last), hints)
        _expect(check, each, status, **signed, message_fault=NO_CALLBACK)


def _rounding(check: Check, each: ml_dsa.Parameters) -> None:
    """z is a single number, which is chosen so that one coefficient of w has a critical value."""
    weights = ml_dsa.approximate_w(signing.zero_key(each, _RHO), [0] * N, _z_with(each, 1))[0]
    inverses = [pow(weight, -1, Q) for weight in weights]
    last_tie = Q - 1 - each.gamma2
    for r, has_hint in ((0, True), (1, True), (last_tie, False), (last_tie + 1, False)):
        z, position = min((r * inverse % Q, i) for i, inverse in enumerate(inverses))
        hints = _hints_in(each, [position] * has_hint)
        _expect(check, each, _OK, **signing.with_zero_key(each, _RHO, _z_with(each, z), hints))


def _close_candidates(check: Check, each: ml_dsa.Parameters) -> None:
    for rho in _RHO_OF_CLOSE_CANDIDATES:
        z = [[1] * N] * each.columns
        _expect(check, each, _OK, **signing.with_zero_key(each, rho, z, _hints_in(each)))
    signed = signing.full_ml_dsa(each, Random(_SEED_OF_CLOSE_POSITION), b"", b"")
    _expect(check, each, _OK, **signed)


def _malformed_hints(check: Check, each: ml_dsa.Parameters) -> None:
    """A verifier that lacked one check would read each as `meant`, or read beyond the hints."""

    def encoded(*rows: Sequence[int]) -> bytes:
        return signing.encode_hints(each, _hints_in(each, *rows))

    one_hint = encoded([7])
    full = range(1, each.omega + 1)
    spoiled: list[tuple[Hints, bytes]] = [
        ([[9]], encoded([9, 9])),
        ([[], [], [], [5, 9]], encoded([], [], [], [5, 9, 8])),
        ([[7]], overwrite(one_hint, 1, b"\1")),
        ([[7]], overwrite(one_hint, each.omega - 1, b"\1")),
        ([[0], [0]], overwrite(encoded([0]), each.omega + 1, bytes(each.rows - 1))),
        ([full], overwrite(encoded(full), each.omega, bytes([each.omega + 1]) * each.rows)),
        ([], overwrite(encoded(), each.omega, bytes([2 * each.omega - 10]))),
    ]
    for meant, hints in spoiled:
        signed = signing.with_zero_key(each, _RHO, _z_with(each), _hints_in(each, *meant))
        signature = signed["signature"][: -len(hints)] + hints
        _expect(check, each, _AUTH, **signed | {"signature": signature})


def _wrong_hashes(check: Check, each: ml_dsa.Parameters) -> None:
    """With a key of zeros, nothing else changes when one of these two hashes does."""
    inputs = each, _RHO, _z_with(each), _hints_in(each)
    signed = signing.with_zero_key(*inputs)
    for offset in (0, -1):
        key_hash = flip(signed["key_hash"], offset % ml_dsa.HASH_SIZE)
        _expect(check, each, _AUTH, **signing.with_zero_key(*inputs, key_hash=key_hash))
        signature = flip(signed["signature"], offset % each.commitment_size)
        _expect(check, each, _AUTH, **signed | {"signature": signature})


def _commitment_to_nothing(check: Check, each: ml_dsa.Parameters) -> None:
    """The C skips the rows of a malformed signature. Anyone can compute the hash of no rows."""
    signed = signing.with_zero_key(each, _RHO, _z_with(each, each.gamma1), _hints_in(each))
    mu = ml_dsa.hash_of(signed["key_hash"] + with_context(b"", b""))
    signature = overwrite(signed["signature"], 0, ml_dsa.commitment_to(each, mu, [], []))
    _expect(check, each, _AUTH, **signed | {"signature": signature})


# SLH-DSA


def _wrong_roots(check: Check, each: slh_dsa.Parameters) -> None:
    for error in (1, 1 << 8 * slh_dsa.NODE_SIZE - 1):
        _expect(check, each, _AUTH, **signing.short_slh_dsa(each, Random(error), b"", b"", error))


def fixed_cases() -> Iterator[Case]:
    """What the parameter sets of a scheme share is tried with only the quicker one."""
    yield from map(_known_answer, known_answers())
    scripts: list[tuple[str, Callable[..., None], Sequence[ParameterSet]]] = [
        ("edge lengths", _lengths, (ML_DSA_44, SHA2_128S)),
        ("range of z", _range_of_z, ml_dsa.PARAMETER_SETS),
        ("rounding", _rounding, ml_dsa.PARAMETER_SETS),
        ("sampling at its limits", _close_candidates, [ML_DSA_44]),
        ("malformed hints", _malformed_hints, [ML_DSA_44]),
        ("wrong hashes", _wrong_hashes, [ML_DSA_44]),
        ("a commitment to nothing", _commitment_to_nothing, [ML_DSA_44]),
        ("wrong roots", _wrong_roots, [SHA2_128S]),
    ]
    for name, script, sets in scripts:
        yield from (edge_case(name, script, each=each) for each in sets)
    name = "failing sources"
    # In the commitment, in z and in the hints; in rho and in t1.
    offsets = {"signature": (0, 32, ML_DSA_44.signature_size - 1), "key": (0, 32)}
    yield edge_case(name, _faults, each=ML_DSA_44, message=[6], **offsets)
    # In R, and in reads that start at a FORS leaf, a FORS path, a chain, and the first tree's path.
    yield edge_case(name, _faults, each=SHA2_128S, message=[6], signature=(0, 16, 144, 2960, 3600))
    yield Case("every set", Origin.EDGE, lambda check: each_set_once(check, check))


def random_case(check: Check, random: Random) -> None:
    each, message, context = random.choice(PARAMETER_SETS), text(random), text(random)
    if isinstance(each, ml_dsa.Parameters):
        signed = signing.full_ml_dsa(each, random, message, context)
    else:
        signed = signing.short_slh_dsa(each, random, message, context)
    if random.randrange(4):
        _expect(check, each, _OK, **signed)
    else:
        name = random.choice([name for name, value in signed.items() if value])
        altered = flip(signed[name], random.randrange(len(signed[name])), random.randrange(8))
        _expect(check, each, _AUTH, **signed | {name: altered})


@cache
def typical(each: ParameterSet, seed: int = 0) -> signing.Signed:
    """A valid signature of a 32-byte message, which is cheap to send."""
    return signing.short(each, Random(seed), arbitrary("message", 32), arbitrary("context", 10))


def each_set_once(call: Callable[..., object], _other: object) -> None:
    for each in PARAMETER_SETS:
        call(function_of(each), **typical(each))
