"""Word programs compiled to ARMv6-M must agree with the interpreter, at the costs they state."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen.fields import P25519, field_of
from opaquegen.codegen.parts.field import inversion
from opaquegen.codegen.parts.scalar import barrett, divsteps, montgomery, order
from opaquegen.codegen.targets.arm.convention import Behind, aapcs
from opaquegen.codegen.targets.arm.prover.listing import AssemblyText
from opaquegen.codegen.targets.armv6m.emitter.compiler import TACTICS, compile_routine
from opaquegen.codegen.targets.armv6m.target import CORTEX_M0
from opaquegen.codegen.targets.target import RoutineGroup
from opaquegen.codegen.words.interpreter import run
from support import strategies
from support.armv6m import compiled_with_callees, on_cortex_m0plus
from support.random_programs import RandomProgram

FIELD = ["mul", "sqr", "add", "sub", "sub_tight", "scale_add", "negate_if", "select", "lookup8"]
ROUTINES = [
    *(P25519.narrow_routines()[name] for name in [*FIELD, "reduce", "reduce_tight", "is_zero"]),
    *(order.reduction(), order.addition(), montgomery.multiplication(2)),
    *(barrett.product(2), barrett.quotient(2), barrett.remainder(2)),
    *(divsteps.steps(), divsteps.combination(), divsteps.shrinking(), inversion.shrinking()),
]

# The most cycles that each may take. The best hand-written code multiplies in 1,459 and squares
# in 997.
LIMITS = {"fe_mul": 1401, "fe_sqr": 959, "fe_add": 83, "fe_sub_tight": 80, "fe_select": 74}


@pytest.fixture(scope="module")
def compiled():
    return compiled_with_callees(ROUTINES)


@pytest.fixture(scope="module")
def emulator(compiled, tmp_path_factory):
    return on_cortex_m0plus(compiled.values(), tmp_path_factory.mktemp("armv6m"))


@pytest.mark.parametrize("routine", ROUTINES, ids=lambda routine: routine.name)
@settings(max_examples=30)
@given(data=st.data())
def test_each_routine_agrees_with_its_word_program(routine, compiled, emulator, data):
    contract = routine.contract
    arguments = data.draw(strategies.arguments(contract))
    same_size = [o.name for o in contract.operands if o.total_words == contract.result.words > 1]
    overwritten = data.draw(st.sampled_from([None, *same_size]))
    result = emulator.run(compiled[routine.name], arguments, overwritten)
    assert result == run(routine, **arguments)
    if routine.name.startswith("fe_"):
        assert contract.accepts(arguments, result)


@pytest.mark.parametrize("compiler", [None, "clang"])
def test_stated_cycles_stack_and_size_are_those_of_the_machine_code(compiled, compiler, tmp_path):
    emulator = on_cortex_m0plus(compiled.values(), tmp_path, compiler)
    stated = {name: (code.cycles, code.stack, code.size) for name, code in compiled.items()}
    assert {name: emulator.figures(code) for name, code in compiled.items()} == stated


@pytest.mark.parametrize("name", LIMITS)
def test_cycle_limits(compiled, name):
    assert compiled[name].cycles <= LIMITS[name]


def test_reserving_r9_costs_under_three_percent():
    products = [P25519.narrow_routines()[name] for name in ("mul", "sqr")]
    usual, reserving = (compiled_with_callees(products, reserved) for reserved in ((), (9,)))
    for name, code in reserving.items():
        assert "r9" not in str(code.listing)
        assert code.cycles < 1.03 * usual[name].cycles


@pytest.mark.parametrize("p", [2**127 - 1, 2**251 - 9, 2**256 - 189, 2**255 - 31], ids=hex)
def test_the_routines_of_other_fields_are_proved(p):
    routines = field_of(p).narrow_routines()
    group = RoutineGroup("other", "", [routines[name] for name in ("mul", "sqr", "add", "sub")])
    code = AssemblyText(CORTEX_M0.routine_files(group).values())
    assert {o.failure() for o in CORTEX_M0.routine_code_obligations(group, code)} == {None}


def test_random_programs(request, tmp_path):
    count = 1500 if request.config.getoption("--exhaustive") else 100
    programs = [RandomProgram(seed) for seed in range(count)]
    compiled = [
        compile_routine(p.routine, aapcs(p.routine.contract), [TACTICS[seed % len(TACTICS)]])
        for seed, p in enumerate(programs)
    ]
    emulator = on_cortex_m0plus(compiled, tmp_path)
    for program, code in zip(programs, compiled, strict=True):
        a_in_memory = isinstance(code.convention.operands["a"], Behind)
        for overwritten in (None, "a" if a_in_memory else None):
            arguments = program.arguments()
            expected = run(program.routine, **arguments)
            assert emulator.run(code, arguments, overwritten) == expected, code.symbol
        assert emulator.figures(code) == (code.cycles, code.stack, code.size), code.symbol
    used = {each.mnemonic for code in compiled for each in code.listing.instructions}
    assert used >= {"ldm", "stm", "rsbs", "mvns", "cmp", "cmn", "asrs", "uxth", "push", "bx"}
    assert max(code.stack for code in compiled) > 100
