"""Bits, loops and tables: what they mean on numbers, and what the generator refuses."""

from dataclasses import dataclass
from typing import Annotated

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opaquegen.codegen import analyze, emit
from opaquegen.codegen.emitted.functions import functions_of
from opaquegen.codegen.emitted.request import Request
from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.strategy import Strategy
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.errors import UsageError
from opaquegen.hil import open_formulas
from opaquegen.reference.field import Bit, F, Residue, Truth
from opaquegen.reference.formulas import Bits, choose, join, lookup, repeat, to_bits
from support.user_formulas import Complex, double_power, rotate

pytestmark = pytest.mark.quick

Byte = Annotated[Bits, 8]


@given(st.integers(0, 2**40 - 1), st.integers(0, 40), st.integers(0, 40))
def test_bits_are_the_binary_digits(number, start, stop):
    bits, digits = Bits(number, 40, 1009), f"{number:040b}"[::-1]
    assert int(bits[start:stop]) == int(digits[start:stop][::-1] or "0", 2)
    assert "".join(str(int(bool(bits[i]))) for i in range(40)) == digits
    assert join(bits[:start], bits[start:]) == bits == Bits.from_bytes(bytes(bits))
    assert bits.element() == Residue(number, 1009)
    assert bool(bits[:start].is_reduced()) == (number % 2**start < 1009)
    assert bool(bits.equals(Bits(number ^ (1 << start >> 1), 40, 1009))) == (start == 0)


def test_an_element_becomes_its_least_representative():
    assert bytes(to_bits(Residue(-1, 1009))) == (1008).to_bytes(2, "little")
    assert join(to_bits(Residue(6, 1009), 2), Truth(True)) == Bits(0b110, 3)


def padded_below(a, k: Byte):
    return join(Bits(0, 4), k).element() + a, join(a.is_zero(), Bits(0, 7))


def bits_get(k: Byte):
    """Its short name is also that of a helper of the drivers."""
    return k[3]


def test_padding_may_come_first_and_names_no_field(tmp_path):
    assert join(Bits(0, 4), Bits(255, 8, 1009)).element() == Residue(255 << 4, 1009)
    emit(tmp_path, [padded_below, bits_get], modulus=1009, targets=["portable"])
    with open_formulas(tmp_path, "host") as device:
        assert device.check(padded_below, 0, 255) == ((255 << 4) % 1009, Bits(1, 8))
        assert device.check(bits_get, 8) == Truth(True)


def test_lookup_and_choose_take_whole_structures():
    table = [(Complex(Residue(n), Residue(-n)), Truth(n % 3 == 0)) for n in range(8)]
    assert [lookup(table, Bits(n, 3)) for n in range(8)] == table
    assert lookup(table[:4], [Truth(False), Truth(True)]) == table[2]
    assert choose(Truth(True), table[3], table[4]) == table[3]


def test_a_loop_on_numbers():
    a, b = Complex(Residue(3), Residue(0)), Complex(Residue(0), Residue(1))
    assert double_power(a, b, Bits(100, 20), Bits(2, 24)) == Complex(Residue(-(3**100)), 0)


def built(formula):
    return functions_of(Request((Formula(formula),), P25519, Strategy()))[0]


def test_a_loop_stays_a_loop_and_what_no_turn_changes_is_computed_before_it():
    def power(a, k: Annotated[Bits, 4096]):
        return repeat(range(4096), lambda x, i: choose(k[i], x * (a - 1), x), a)

    operations = [[step.operation for step in stage.steps] for stage in built(power).programs]
    assert operations == [["sub"], ["mul", "select"], ["copy"]]


def test_nested_dataclasses_can_be_analysed():
    inputs = {f"{p}.{x}.{part}": 0 for p in "pq" for x in "xy" for part in ("re", "im")}
    results = analyze(rotate, canonical=True).run(inputs | {"p.x.im": 2, "q.y.re": 3, "swap": 0})
    assert results == {"out.x.re": 0, "out.x.im": 0, "out.y.re": 0, "out.y.im": 6}


def test_analyze_says_what_to_do_with_a_loop():
    with pytest.raises(UsageError, match="has a loop or a string of bits"):
        analyze(double_power)


@dataclass
class Flagged:
    x: F
    flag: Bit


def leaking(a, k):
    seen = []
    repeat(range(8), lambda x, _: seen.append(x * x) or x + 1, a)
    return seen[0]


def loop(step, counts=range(8)):
    return lambda a, k: repeat(counts, lambda x, i: step(x, k, i), a)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (loop(lambda x, k, i: x.negate_if(k[i + 1])), "reads bits 1 to 8"),
        (loop(lambda x, k, i: x.negate_if(k[i - 1])), "reads bits -1 to 6"),
        (loop(lambda x, k, i: x + k[:i].element()), "same length in every turn"),
        (loop(lambda x, k, i: x if i else -x), "count can only index"),
        (loop(lambda x, k, i: [x, -x][i]), "count can only index"),
        (loop(lambda x, k, i: x.negate_if(k[i * i])), "count can only index"),
        (loop(lambda x, k, i: x * i), "loop count is neither"),
        (loop(lambda x, k, i: (x, x)), "same shape"),
        (loop(lambda x, k, i: x.is_zero()), "into a condition"),
        (loop(lambda x, k, i: x, [0, 1, 3]), "evenly spaced"),
        (lambda a, k: repeat(range(2), lambda s, _: s, (a, 1)), "write a.constant"),
        (lambda a, k: repeat(range(2), lambda s, _: s, (k, a)), "elements and conditions"),
        (leaking, "is used outside it"),
        (lambda a, k: a if k else -a, "reads secret bits"),
        (lambda a, k: a * int(k), "reads secret bits"),
        (lambda a, k: a.negate_if(k[8]), "IndexError"),
        (lambda a, k: k[::2], "no step"),
        (lambda a, k: lookup([a, a, a], k[:2]), "2 bits need 4 entries"),
        (lambda a, k: join(k, a), "takes strings of bits"),
        (lambda a, k: join(k, Bits(1, 1)), "are zeros"),
        (lambda a, k: to_bits(Complex(a, a)), "AttributeError|one element"),
        (lambda a, k: Flagged(a, k[0]), "must hold just field elements"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_written(body, message, tmp_path):
    def formula(a, k: Byte):
        return body(a, k)

    with pytest.raises(UsageError, match=f"test_language.py.*({message})"):
        emit(tmp_path, [formula])
    assert not any(tmp_path.iterdir())


def test_bits_need_a_length():
    def formula(k: Bits):
        return k

    with pytest.raises(UsageError, match=r"Annotated\[Bits, 256\]"):
        built(formula)


def test_two_formulas_cannot_share_a_name(tmp_path):
    with pytest.raises(UsageError, match="og_rotate is taken"):
        emit(tmp_path, [rotate, rotate])
