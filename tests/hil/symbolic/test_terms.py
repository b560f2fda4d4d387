"""Terms do what `int` and `bytes` do, and the paths of a computation cover all of its inputs."""

import hashlib
import hmac
import operator
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opaquegen.hil.suites.sha512 import proof as sha512
from opaquegen.hil.symbolic.examples import Example, find_example, possible, results_under
from opaquegen.hil.symbolic.oracle import symbolic_oracle
from opaquegen.hil.symbolic.paths import explore
from opaquegen.hil.symbolic.terms import (
    Function,
    bits_of,
    from_bytes,
    identical,
    truth,
    unknown,
    unknown_bytes,
)
from opaquegen.reference import hashing

pytestmark = pytest.mark.quick

WIDTH = 10
X, Y = unknown("x", WIDTH), unknown("y", WIDTH)
WITH_TWO = ["add", "sub", "and_", "or_", "xor", "eq", "ne", "lt", "le", "gt", "ge"]
WITH_ONE = [
    operator.neg,
    operator.invert,
    lambda a: a << 3,
    lambda a: a >> 4,
    lambda a: a & 0xFF,
    lambda a: a * -5,
    lambda a: a % 64,
    lambda a: a % 11,
    lambda a: pow(a, 5, 13),
    lambda a: (a & 0x3F).bit_length(),
    lambda a: (a & 0x3F) * (a >> 2 & 0x1F),
    lambda a: (a & 1) * (a & 0xFF),
    lambda a: from_bytes((a & 0xFFFF).to_bytes(3, "big")),
]
EXPRESSIONS = st.recursive(
    st.sampled_from([lambda x, y: x, lambda x, y: y])
    | st.integers(-300, 300).map(lambda constant: lambda x, y: constant),
    lambda inner: (
        st.builds(
            lambda name, a, b: lambda x, y: getattr(operator, name)(a(x, y), b(x, y)) + 0,
            st.sampled_from(WITH_TWO),
            inner,
            inner,
        )
        | st.builds(lambda f, a: lambda x, y: f(a(x, y)), st.sampled_from(WITH_ONE), inner)
    ),
    max_leaves=8,
)
NUMBERS = st.integers(0, 2**WIDTH - 1)


def once(run):
    [(_, result)] = explore(run)
    return result


def evaluate(term, *assigned):
    """`assigned` are pairs of an unknown and its value."""
    example = Example()
    for variable, value in assigned:
        example.values |= {bit >> 1: value >> i & 1 for i, bit in enumerate(variable.bits[:-1])}
    for result in results_under(bits_of(term)):
        example.compute(result)
    return example.of(term)


@given(EXPRESSIONS, NUMBERS, NUMBERS)
def test_an_expression_has_the_value_that_python_gives_it(expression, x, y):
    assert evaluate(once(lambda: expression(X, Y)), (X, x), (Y, y)) == expression(x, y)


@given(st.lists(EXPRESSIONS, min_size=1, max_size=4), NUMBERS, NUMBERS)
def test_each_input_is_on_exactly_one_path_and_gets_its_result(tests, x, y):
    def answers(x, y):
        return [bool(test(x, y)) for test in tests]

    def holds(bit):
        return evaluate(type(X)((bit, 0)), (X, x), (Y, y))

    taken = [got for path, got in explore(lambda: answers(X, Y)) if all(map(holds, path.facts))]
    assert taken == [answers(x, y)]


@given(st.binary(min_size=2, max_size=2), st.binary(max_size=3))
def test_strings_compare_as_bytes_do(ours, theirs):
    data, assigned = unknown_bytes("data", 2), (unknown("data", 16), from_bytes(ours))
    for compare in (operator.eq, operator.ne, operator.lt, operator.gt):
        assert evaluate(compare(data, theirs), assigned) == compare(ours, theirs)
        assert evaluate(compare(theirs + data, data), assigned) == compare(theirs + ours, ours)


def test_a_comparison_is_one_term_however_it_is_accumulated():
    a, b, difference = unknown_bytes("a", 64), unknown_bytes("b", 64), 0
    for index in Random(0).sample(range(64), 64):
        difference |= a[index] ^ b[index]
    assert identical((difference - 1) >> 31 & 1, a == b)
    assert not identical(a[:63] == b[:63], a == b)


def test_the_solver_knows_what_terms_do_not_show():
    square = Function("a square", 24, lambda a: a * a)
    xor = (X | Y) - (X & Y)
    assert not identical(xor, X ^ Y)
    assert possible({truth(once(lambda: square(xor) != square(X ^ Y)))}) is None
    assert possible({truth(once(lambda: square(xor) != square(X | Y)))}) is not None


def test_an_example_has_the_real_results_of_functions():
    square = Function("a square", 24, lambda a: a * a)
    facts = {truth(once(lambda: square(X) & 0x3FF == Y)), truth(X > 900)}
    example = find_example(facts, possible(facts))
    x, y = example.of(X), example.of(Y)
    assert (x > 900, x * x & 0x3FF) == (True, y)


@pytest.mark.parametrize("size", [0, 1, 111, 112, 127, 128, 129, 240, 300])
def test_the_hashes_that_are_written_out_are_the_standard_librarys(size):
    data = Random(size).randbytes(size)
    assert once(lambda: sha512.sha512(data)) == hashlib.sha512(data).digest()
    assert once(lambda: sha512.hmac_sha512(data, b"m")) == hmac.digest(data, b"m", "sha512")


def test_the_oracle_runs_on_terms_and_is_left_as_it_was():
    before, key = dict(vars(hashing)), bytes(range(64))
    with symbolic_oracle(sha512.PROOF.stand_ins):
        expanded = once(lambda: hashing.hkdf_expand(unknown_bytes("key", 64), b"info", 100))
        known = hashing.hkdf_expand(key, b"info", 100)
    assert vars(hashing) == before
    value = evaluate(from_bytes(expanded), (unknown("key", 512), from_bytes(key)))
    assert value.to_bytes(100, "little") == known == hashing.hkdf_expand(key, b"info", 100)
