"""The compiled field routines: what they cost, and what their headers say."""

import pytest

from opaquegen.codegen.fields import P25519, field_of
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines, search_results
from opaquegen.codegen.targets.armv7em.emitter.printer import assembly
from support.builds import toolchain_or_skip
from support.routines import InEmulator
from tools.search_orders import Problem, entry, search

# The most cycles that each routine may take, without and with the FPU. The best hand-written code
# multiplies in 174 and squares in 109, or in 152 and 103 with the FPU.
LIMITS = {
    "mul": (141, 137),
    "mul_acc": (137, 130),
    "sqr": (88, 85),
    "add": (28, 28),
    "sub": (34, 34),
    "sub_tight": (31, 31),
    "lookup8": (150, 149),
}


@pytest.mark.quick
@pytest.mark.parametrize("fpu", [False, True])
@pytest.mark.parametrize("name", LIMITS)
def test_cycle_limits(name, fpu):
    assert compiled_field_routines(P25519, fpu)[name].cycles <= LIMITS[name][fpu]


@pytest.mark.parametrize("compiler", [None, "clang"])
@pytest.mark.parametrize("fpu", [False, True])
def test_stated_cycles_stack_and_size_are_those_of_the_machine_code(fpu, compiler, tmp_path):
    routines = compiled_field_routines(P25519, fpu).values()
    emulator = InEmulator(routines, tmp_path, toolchain_or_skip(compiler, fpu=fpu))
    stated = {code.symbol: (code.cycles, code.stack, code.size) for code in routines}
    assert {code.symbol: emulator.figures(code) for code in routines} == stated


def test_the_fpu_is_used_only_when_asked_and_then_replaces_the_stack():
    plain, parked = (compiled_field_routines(P25519, fpu).values() for fpu in (False, True))
    assert not any("vmov" in assembly(code) for code in plain)
    assert {code.stack for code in parked} == {0}
    assert 0 < max(code.fpu_registers for code in parked) <= 16


@pytest.mark.quick
def test_the_header_states_the_contract_and_the_convention():
    code = compiled_field_routines(P25519)["sub_tight_reversed"]
    assert assembly(code).splitlines()[:9] == [
        "@ og_fe_sub_tight_reversed_regs: subtract in GF(p). "
        "Private convention: not callable from C.",
        "@ In:       r0-r7 = b; r8 -> a (8 aligned words); low word first",
        "@ Requires: b tight; a loose",
        "@ Out:      r0-r7 = r",
        "@ Ensures:  r = a - b (mod p), r loose",
        "@ Clobbers: r8-r12, lr, flags",
        "@ Stack:    none",
        f"@ Timing:   no branch or address depends on b, a; {code.cycles} cycles "
        "(modelled, zero wait states)",
        "FUNCTION og_fe_sub_tight_reversed_regs",
    ]


def test_the_search_improves_on_its_start_and_repeats_itself():
    problem = Problem("mul", field=field_of(2**191 - 19))
    found = search(problem, seed=1, steps=100)
    assert found == search(problem, seed=1, steps=100)
    assert problem.cost(found) < problem.cost(min(problem.strips(), key=problem.estimate))


@pytest.mark.parametrize("stored", search_results(), ids=lambda e: f"{e['routine']}-{e['fpu']}")
def test_each_stored_order_is_in_use_at_its_recorded_cost(stored, request):
    name, fpu = stored["routine"], stored["fpu"]
    reserved = tuple(stored.get("reserved", ()))
    assert compiled_field_routines(P25519, fpu, reserved)[name].cycles == stored["cycles"]
    if request.config.getoption("--exhaustive"):
        assert (
            entry(Problem(name, fpu, reserved=reserved), stored["seed"], stored["steps"]) == stored
        )
