"""Every field routine against integer arithmetic: interpreted, as C, and as Thumb-2."""

import itertools

import pytest
from hypothesis import given, settings

from opaquegen.codegen.fields import P25519, field_of
from opaquegen.codegen.fields.pseudo_mersenne.folding import fold_of
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.codegen.words.interpreter import run
from support import strategies
from support.builds import toolchain_or_skip
from support.routines import InEmulator, OnHost

FIELDS = [field_of(p) for p in (2**255 - 19, 2**127 - 1, 2**251 - 9, 2**256 - 189)]
CASES = [(field, name) for field in FIELDS for name in field.routines()]

# Written out again, so that a wrong specification in a contract cannot vouch for its program.
MEANINGS = {
    "mul": lambda a, b: a * b,
    "sqr": lambda a: a**2,
    "add": lambda a, b: a + b,
    "add_twice": lambda a, b: a + 2 * b,
    "sub": lambda a, b: a - b,
    "scale_add": lambda a, b, k: k * a + b,
    "negate_if": lambda a, bit: (-1) ** bit * a,
    "reduce": lambda a: a,
    "is_zero": lambda a: int(a == 0),
    "select": lambda a, b, bit: (a, b)[bit],
    "lookup": lambda table, index: table[index],
}


def check_meaning(field, routine, arguments, result):
    stems = [stem for stem in MEANINGS if routine.name.startswith(f"fe_{stem}")]
    meaning = MEANINGS[max(stems, key=len)]
    period = 2 * field.p if routine.name.endswith("_2p") else field.p
    assert result % period == meaning(**arguments) % period
    assert routine.contract.accepts(arguments, result)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """`built(field)` is its routines on the host, and emulated without and with the FPU."""
    cache = {}

    def provide(field):
        if field not in cache:
            folder, toolchain = tmp_path_factory.mktemp("field"), toolchain_or_skip(fpu=True)
            emulators = {
                fpu: InEmulator(
                    compiled_field_routines(field, fpu).values(), folder / str(fpu), toolchain
                )
                for fpu in (False, True)
            }
            cache[field] = OnHost(field.routines().values(), folder), emulators
        return cache[field]

    return provide


@pytest.mark.parametrize(("field", "name"), CASES, ids=str)
def test_c_and_assembly_agree_with_the_program_and_its_meaning(built, field, name):
    routine = field.routines()[name]
    host, emulators = built(field)
    elements = [o.name for o in routine.contract.operands if o.words > 1]

    @settings(max_examples=40 if field == P25519 else 12)
    @given(strategies.arguments(routine.contract))
    def check(arguments):
        expected = run(routine, **arguments)
        check_meaning(field, routine, arguments, expected)
        for overwritten in (None, *elements):
            assert host.run(routine, arguments, overwritten) == expected
        for fpu, emulator in emulators.items():
            assert emulator.run(compiled_field_routines(field, fpu)[name], arguments) == expected

    check()


@pytest.mark.parametrize("field", FIELDS, ids=str)
def test_every_pair_of_sharp_edges(built, field):
    p, limit = field.p, field.loose.limit
    edges = {0, 1, fold_of(field) - 1, fold_of(field), p - 1, p, p + 1, 2 * p - 1, 2 * p, 2 * p + 1}
    edges |= {limit // 2 - 1, limit // 2, field.tight.limit - 1, limit - 1, 2**32 - 1}
    host, _ = built(field)
    for routine in field.routines().values():
        operands = routine.contract.operands
        if operands[0].entries > 1:
            continue
        choices = [
            [0, o.bound.limit - 1] if o.words == 1 else [e for e in edges if e in o.bound]
            for o in operands
        ]
        for values in itertools.product(*choices):
            arguments = {o.name: value for o, value in zip(operands, values, strict=True)}
            check_meaning(field, routine, arguments, host.run(routine, arguments))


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
