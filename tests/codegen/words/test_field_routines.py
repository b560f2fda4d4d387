"""Every field routine against integer arithmetic: interpreted, as C, and as Thumb-2."""

import itertools

import pytest
from hypothesis import given, settings

from opaquegen.codegen.fields.pseudo_mersenne.modulus import P25519, Modulus
from opaquegen.codegen.fields.pseudo_mersenne.routines import field_routines
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.codegen.words.interpreter import run
from support import strategies
from support.builds import toolchain_or_skip
from support.routines import InEmulator, OnHost

MODULI = [Modulus.of(p) for p in (2**255 - 19, 2**127 - 1, 2**251 - 9, 2**256 - 189)]
CASES = [(modulus, name) for modulus in MODULI for name in field_routines(modulus)]

# Written out again, so that a wrong specification in a contract cannot vouch for its program.
MEANINGS = {
    "mul": lambda a, b: a * b,
    "sqr": lambda a: a**2,
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "scale_add": lambda a, b, k: k * a + b,
    "negate_if": lambda a, bit: (-1) ** bit * a,
    "reduce": lambda a: a,
    "is_zero": lambda a: int(a == 0),
    "select": lambda a, b, bit: (a, b)[bit],
    "lookup": lambda table, index: table[index],
}


def check_meaning(modulus, routine, arguments, result):
    [meaning] = [f for stem, f in MEANINGS.items() if routine.name.startswith(f"fe_{stem}")]
    period = 2 * modulus.p if routine.name.endswith("_2p") else modulus.p
    assert result % period == meaning(**arguments) % period
    assert routine.contract.accepts(arguments, result)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """`built(modulus)` is its routines on the host, and emulated without and with the FPU."""
    cache = {}

    def provide(modulus):
        if modulus not in cache:
            folder, toolchain = tmp_path_factory.mktemp("field"), toolchain_or_skip(fpu=True)
            emulators = {
                fpu: InEmulator(
                    compiled_field_routines(modulus, fpu).values(), folder / str(fpu), toolchain
                )
                for fpu in (False, True)
            }
            cache[modulus] = OnHost(field_routines(modulus).values(), folder), emulators
        return cache[modulus]

    return provide


@pytest.mark.parametrize(("modulus", "name"), CASES, ids=str)
def test_c_and_assembly_agree_with_the_program_and_its_meaning(built, modulus, name):
    routine = field_routines(modulus)[name]
    host, emulators = built(modulus)
    elements = [o.name for o in routine.contract.operands if o.words > 1]

    @settings(max_examples=40 if modulus == P25519 else 12)
    @given(strategies.arguments(routine.contract))
    def check(arguments):
        expected = run(routine, **arguments)
        check_meaning(modulus, routine, arguments, expected)
        for overwritten in (None, *elements):
            assert host.run(routine, arguments, overwritten) == expected
        for fpu, emulator in emulators.items():
            assert emulator.run(compiled_field_routines(modulus, fpu)[name], arguments) == expected

    check()


@pytest.mark.parametrize("modulus", MODULI, ids=str)
def test_every_pair_of_sharp_edges(built, modulus):
    p, limit = modulus.p, modulus.loose.limit
    edges = {0, 1, modulus.fold - 1, modulus.fold, p - 1, p, p + 1, 2 * p - 1, 2 * p, 2 * p + 1}
    edges |= {limit // 2 - 1, limit // 2, modulus.tight.limit - 1, limit - 1, 2**32 - 1}
    host, _ = built(modulus)
    for routine in field_routines(modulus).values():
        operands = routine.contract.operands
        if operands[0].entries > 1:
            continue
        choices = [
            [0, o.bound.limit - 1] if o.words == 1 else [e for e in edges if e in o.bound]
            for o in operands
        ]
        for values in itertools.product(*choices):
            arguments = {o.name: value for o, value in zip(operands, values, strict=True)}
            check_meaning(modulus, routine, arguments, host.run(routine, arguments))


def test_the_three_representatives_of_each_small_value_reduce_alike(built):
    _, emulators = built(P25519)
    reduce = compiled_field_routines(P25519)["reduce"]
    for value, multiple in itertools.product(range(38), range(3)):
        assert emulators[False].run(reduce, {"a": value + multiple * P25519.p}) == value


@pytest.mark.parametrize("name", ["lookup4", "lookup8"])
def test_a_lookup_reaches_every_entry(built, name):
    _, emulators = built(P25519)
    lookup = compiled_field_routines(P25519)[name]
    table = [3 ** (150 + entry) for entry in range(int(name[-1]))]
    found = [emulators[False].run(lookup, {"table": table, "index": i}) for i in range(len(table))]
    assert found == table
