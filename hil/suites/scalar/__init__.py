"""Arithmetic modulo the order of ristretto255."""

from collections.abc import Callable, Iterator
from itertools import product
from random import Random

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.script import Caller
from opaquegen.hil.calls.steps import to_32_bytes
from opaquegen.hil.kit.case import Case, Check, Origin, edge_value, one_call
from opaquegen.hil.kit.inputs import ALL_ONES, arbitrary, carry_prone, le
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.reference.scalar import ORDER, from_bytes, invert, to_bytes


def _function(name: str, formula: Callable[..., int], **sizes: int) -> Operation:
    def oracle(*operands: bytes) -> bytes:
        return to_bytes(formula(*map(from_bytes, operands)))

    return to_32_bytes(f"scalar_{name}", "ristretto255.h", oracle, can_fail=False, **sizes)


_OPERATIONS = by_name(
    _function("reduce", lambda wide: wide, wide=64),
    _function("mul", lambda a, b: a * b, a=32, b=32),
    _function("invert", invert, scalar=32),
)

_PAIRED = (0, 1, ORDER - 1, ORDER + 1, ALL_ONES)
_NEAR_THE_ENDS = (2, 3, 4, 8, ORDER - 4, ORDER - 3, ORDER - 2, ORDER // 2, ORDER // 2 + 1)
EDGES = (*_PAIRED, *_NEAR_THE_ENDS, ORDER, 2**252 - 1, 2**252, 15 * ORDER, 2**255)
# A reduction that estimates its quotient is furthest off beside the largest multiples of the order.
_LARGEST_MULTIPLES = [2**bits // ORDER * ORDER for bits in (256, 504, 512)]
_WIDE_EDGES = (
    *EDGES,
    *(multiple + step for multiple in _LARGEST_MULTIPLES for step in (-1, 0, 1)),
    *(2**256, ORDER << 256, ALL_ONES << 256, ORDER**2 - 1, 2**511, 2**512 - 1),
)

SLOW_TO_INVERT = {
    0xF7978241714663E3E4E086D4BF809744860C251AA7CFC599580C4938913E73E: 550,
    0xCEB652D7DFDAC5EDC197AC935F809744860C251AA7CFC599580C4938913E73E: 549,
    0xED98996F9B5FBEBA35DC194CE5009744860C251AA7CFC599580C4938913E73E: 549,
    0x871D60793F2FCA9BF3AC732ABEB3B94439F66DF739668A22ACC09B308B6C2E: 544,
}
"""Scalars, and the divsteps that each takes. A random one takes about 510, and none over 590.

`python -m tools.search_slow_inverses` finds all but the last.
"""


def _call_each(call: Caller, _peer: Caller | None = None) -> None:
    a, b = arbitrary("a", 32), arbitrary("b", 32)
    call("scalar_reduce", wide=a + b)
    call("scalar_mul", a=a, b=b)
    call("scalar_invert", scalar=a)


def _fixed_cases() -> Iterator[Case]:
    yield from (edge_value("scalar_reduce", wide=le(wide, 64)) for wide in _WIDE_EDGES)
    for a, b in product(_PAIRED, repeat=2):
        yield edge_value("scalar_mul", a=le(a), b=le(b))
    yield from (edge_value("scalar_invert", scalar=le(a)) for a in EDGES)
    for a in SLOW_TO_INVERT:
        yield one_call("slow to invert", Origin.EDGE, "scalar_invert", scalar=le(a))


def _random_case(check: Check, random: Random) -> None:
    check("scalar_reduce", wide=carry_prone(random, 64))
    check("scalar_mul", a=carry_prone(random), b=carry_prone(random))
    check("scalar_invert", scalar=carry_prone(random))


SUITE = Suite(
    "scalar",
    _OPERATIONS,
    _fixed_cases,
    {"scalars": _random_case},
    (Scenario("scalar", _call_each),),
    Section("scalar", lambda bench: _call_each(bench.measure)),
    needs=("scalar", "ristretto255"),  # whose header declares these functions
)
