"""The routines of fields of every shape: proved, and compared with integer arithmetic."""

import itertools

import pytest

from opaquegen.codegen.fields import field_of
from opaquegen.codegen.targets import TARGETS
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.codegen.targets.target import RoutineGroup
from opaquegen.codegen.words.interpreter import run
from support.builds import toolchain_or_skip
from support.primes import random_case
from support.routines import InEmulator

SHAPES = {
    "the smallest": 3,
    "just under half a word": 2**31 - 1,
    "just under a word": 2**32 - 5,
    "just over a word": 2**32 + 15,
    "folds by a word of ones": 2**64 - 2**32 + 1,
    "folds within its top word": 2**61 - 1,
    "folds by two words": 2**130 - 5,
    "1 modulo 2^32": 0x1_FE000000_00000001,
    "powers of two as words": 0x80000000_80000000_00000001,
    "-1 modulo 2^32": 0x3FFFFFFF_80000000_00000003_FFFFFFFF,
    "barely two spare bits": 0x3FFFFFFE_FFFFFF8D,
    "a mask of low bits": 2**96 - 2**64 + 2**21 - 1,
    "one spare bit": 0x7FFFFFFF_FFFEFFFF_FFFFFFF5,
}
MODULI = [*(pytest.param(p, id=name) for name, p in SHAPES.items()), random_case(64)]

# On values, and written out again so that a wrong contract cannot vouch for its program.
MEANINGS = {
    "mul": lambda a, b: a * b,
    "sqr": lambda a: a * a,
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "scale": lambda a, b, k: k * a + b,
    "negate": lambda a, bit: -a if bit else a,
    "reduce": lambda a: a,
}


def arithmetic(routines):
    return {name: each for name, each in routines.items() if name.partition("_")[0] in MEANINGS}


@pytest.mark.parametrize("modulus", [*MODULI, "p256", "secp256k1"])
def test_every_pair_of_sharp_edges(modulus):
    field = field_of(modulus)
    p = field.p
    for name, routine in arithmetic(field.routines()).items():
        operands = routine.contract.operands
        edges = [
            {0, 1, limit - 1}
            if o.words == 1
            else {0, 1, p - 1, p, 2 * p - 1, limit // 2, limit - 1}
            for o in operands
            for limit in [o.bound.limit]
        ]
        for numbers in itertools.product(*edges):
            pairs = list(zip(operands, numbers, strict=True))
            if all(number in operand.bound for operand, number in pairs):
                result = run(routine, **{operand.name: number for operand, number in pairs})
                values = {o.name: field.plain(n) if o.words > 1 else n for o, n in pairs}
                expected = MEANINGS[name.partition("_")[0]](**values)
                assert (field.plain(result) - expected) % p == 0, (name, numbers)
                assert result in routine.contract.result.bound, (name, numbers)


@pytest.mark.parametrize("modulus", MODULI)
@pytest.mark.parametrize(
    "name", ["portable", "cortex-m4", pytest.param("cortex-m0", marks=pytest.mark.slow)]
)
def test_every_routine_is_proved(modulus, name):
    target, routines = TARGETS[name], arithmetic(field_of(modulus).routines())
    group = RoutineGroup("og_test", "", list(routines.values()))
    obligations = list(target.routine_source_obligations(group))
    if code := target.read_assembly(target.routine_files(group)):
        obligations += target.routine_code_obligations(group, code)
    assert [obligation.failure() for obligation in obligations] == [None] * len(routines)


@pytest.mark.slow
@pytest.mark.parametrize("modulus", ["p224", "p384", "2^192+2^128-2^64+2^22-1"])
def test_products_by_words_of_ones_are_proved_by_halves(modulus):
    target, routines = TARGETS["cortex-m0"], field_of(modulus).narrow_routines()
    group = RoutineGroup("og_test", "", [routines["mul"], routines["sqr"]])
    code = target.read_assembly(target.routine_files(group))
    assert {each.failure() for each in target.routine_code_obligations(group, code)} == {None}


@pytest.mark.parametrize("fpu", [False, True])
def test_p256_multiplies_within_260_modelled_cycles(fpu, tmp_path):
    multiply = compiled_field_routines(field_of("p256"), fpu)["mul"]
    cycles, _, _ = InEmulator([multiply], tmp_path, toolchain_or_skip(fpu=fpu)).figures(multiply)
    assert cycles == multiply.cycles <= 260
