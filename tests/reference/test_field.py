"""Inverses and square roots follow the element's own field."""

import random

import pytest
from sympy import primerange

from opaquegen.reference.field import P, Residue, invert, sqrt

pytestmark = pytest.mark.quick

LARGE = {
    "3 mod 8": 2**130 - 5,
    "5 mod 8": P,
    "7 mod 8": 2**256 - 2**224 + 2**192 + 2**96 - 1,
    "1 mod 2^32": 2**64 - 2**32 + 1,
    "1 mod 2^96": 2**224 - 2**96 + 1,
    "521 bits": 2**521 - 1,
}


def test_every_element_of_every_small_field():
    for p in primerange(3, 260):
        even_roots = {root * root % p: root for root in range(0, p, 2)}
        for value in range(p):
            a = Residue(value, p)
            assert a * invert(a) == (value != 0)
            is_square, root = sqrt(a)
            assert (bool(is_square), root) == (value in even_roots, even_roots.get(value, 0))


@pytest.mark.parametrize("p", LARGE.values(), ids=LARGE)
def test_random_elements_of_large_fields(p):
    chooser = random.Random(p)
    for _ in range(20):
        a = Residue(chooser.randrange(1, p), p)
        assert a * invert(a) == 1
        is_square, root = sqrt(a.square())
        assert is_square
        assert root == abs(a)
        assert bool(sqrt(a)[0]) == (pow(a.value, (p - 1) // 2, p) == 1)


@pytest.mark.parametrize(("p", "size"), [(2**127 - 1, 32), (P, 32), (2**521 - 1, 66)])
def test_the_bytes_of_an_element_hold_all_of_it(p, size):
    assert bytes(Residue(-1, p)) == (p - 1).to_bytes(size, "little")
