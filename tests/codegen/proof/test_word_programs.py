"""The word programs behind the portable C are proved, and broken ones are not."""

from dataclasses import replace

import pytest

from opaquegen import codegen
from opaquegen.codegen.fields import P25519, field_of
from opaquegen.codegen.fields.pseudo_mersenne import folding
from opaquegen.codegen.fields.pseudo_mersenne import routines as field
from opaquegen.codegen.proof.obligations import word_program
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.codegen.words.program import Op
from opaquegen.errors import CheckFailed

pytestmark = pytest.mark.quick

ROUTINES = P25519.routines()


def with_inputs(routine, index, inputs):
    steps = list(routine.steps)
    steps[index] = replace(steps[index], inputs=inputs)
    return replace(routine, steps=tuple(steps))


@pytest.mark.parametrize("p", [2**255 - 19, 2**127 - 1, 2**251 - 9, 2**256 - 189])
def test_every_field_routine_is_proved(p):
    routines = field_of(p).routines().values()
    assert {r.name: why for r in routines if (why := word_program(r).failure())} == {}


@pytest.mark.parametrize("name", ["add_unfolded", "sub", "sub_tight", "reduce", "negate_if"])
def test_no_carry_can_be_dropped(name):
    routine = ROUTINES[name]
    mutants = [
        with_inputs(routine, index, (*step.inputs[:2], 0))
        for index, step in enumerate(routine.steps)
        if step.op in (Op.ADD, Op.SUBTRACT) and step.inputs[2] != 0
    ]
    assert len(mutants) >= 7
    assert all(word_program(mutant).failure() for mutant in mutants)


@pytest.mark.parametrize("name", ["mul", "sqr", "add", "sub", "scale_add", "reduce"])
def test_no_folding_constant_can_be_wrong(name):
    routine = ROUTINES[name]
    mutants = [
        with_inputs(routine, index, tuple(x - 2 if x == constant else x for x in step.inputs))
        for index, step in enumerate(routine.steps)
        for constant in {19, 38, 76}.intersection(step.inputs)
    ]
    assert mutants
    assert all(word_program(mutant).failure() for mutant in mutants)


def test_a_bound_that_is_too_tight_is_not_proved():
    contract = ROUTINES["mul"].contract
    hopeful = replace(contract, result=replace(contract.result, bound=P25519.canonical))
    failure = word_program(replace(ROUTINES["mul"], contract=hopeful)).failure()
    assert "not shown to be canonical" in failure


@pytest.mark.parametrize("name", ["sub_tight", "reduce_tight", "add_unfolded"])
def test_a_cheaper_variant_needs_its_precondition(name):
    contract = ROUTINES[name].contract
    loose = tuple(replace(operand, bound=P25519.loose) for operand in contract.operands)
    assert word_program(
        replace(ROUTINES[name], contract=replace(contract, operands=loose))
    ).failure()


def test_a_zero_test_must_read_every_word():
    routine = ROUTINES["is_zero"]
    ors = [(i, step) for i, step in enumerate(routine.steps) if step.op is Op.OR]
    assert len(ors) == 7
    assert all(word_program(with_inputs(routine, i, (s.inputs[0], 0))).failure() for i, s in ors)


@pytest.fixture
def fresh_caches():
    caches = field.all_routines, compiled_field_routines
    for cached in caches:
        cached.cache_clear()
    yield
    for cached in caches:
        cached.cache_clear()


@pytest.mark.parametrize("target", ["portable", "cortex-m4"])
def test_generate_writes_nothing_that_it_cannot_prove(target, tmp_path, monkeypatch, fresh_caches):
    difference = folding.difference
    monkeypatch.setattr(
        folding, "difference", lambda *operands, b_is_tight: difference(*operands, b_is_tight=True)
    )
    with pytest.raises(CheckFailed, match=r"cannot prove og_fe_sub(_regs)?: .*the carry out of"):
        codegen.generate(tmp_path / "tree", codegen.Options(target=target))
    assert list(tmp_path.iterdir()) == []
