"""Moduli for tests: those that people use, and seeded random ones."""

import random

import pytest
from sympy import isprime


def random_prime(bits, seed=0):
    """A prime of exactly so many bits, which is the same in every run."""
    chooser = random.Random(f"{bits} {seed}")
    while True:
        number = 1 << bits - 1 | chooser.getrandbits(bits) | 1
        if isprime(number):
            return number


def random_case(bits, *marks):
    return pytest.param(random_prime(bits), id=f"random{bits}", marks=marks)


def slow(modulus):
    return pytest.param(modulus, marks=pytest.mark.slow)
