"""The loops that `bench` finds, in routines whose sizes and cycles are worked out by hand."""

import pytest

from opaquegen.hil.bench.loops import find_loops
from opaquegen.hil.bench.meter import HotLoop, ModelMeter
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import find_toolchain

pytestmark = pytest.mark.quick

# BL and MOVW take 4 bytes, and every other instruction here 2.
ROUTINES = {
    "leaf": "nop; nop; bx lr",
    "calls_twice": "push {lr}; bl leaf; bl leaf; pop {pc}",
    "jumps_back_once": "b 2f; 1: bx lr; 2: b 1b",
    "plain": "movs r0, #100; 1: nop; subs r0, #1; bne 1b; bx lr",
    "calling": "push {lr}; movs r0, #100; 1: bl leaf; bl leaf; subs r0, #1; bne 1b; pop {pc}",
    "calls_a_loop": "push {lr}; movs r1, #10; 1: bl plain; subs r1, #1; bne 1b; pop {pc}",
    # Its inner loop is entered at its test, as compilers lay loops out for size.
    "nested": "movs r1, #10; 1: movs r0, #10; b 3f; 2: nop; 3: subs r0, #1; bne 2b; "
    "subs r1, #1; bne 1b; bx lr",
    "hot_and_cold": "movs r0, #100; 1: subs r0, #1; bne 1b; "
    "movw r0, #9000; 2: nop; subs r0, #1; bne 2b; bx lr",
}


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loops")
    lines = [".syntax unified; .thumb; .text"]
    for name, code in ROUTINES.items():
        lines.append(f".balign 4; .global {name}; .type {name}, %function; {name}: {code}")
    (folder / "loops.S").write_text("\n".join(lines) + "\n")
    toolchain = find_toolchain("gcc")
    return toolchain.link(toolchain.compile([folder / "loops.S"], folder), folder / "loops.elf")


def loops_of(elf, routine):
    machine = Machine(elf)
    machine.call(routine, timed=True)
    return sorted(find_loops(machine.flow()), key=lambda loop: loop.code_size)


@pytest.mark.parametrize(
    ("routine", "sizes"),
    [
        ("calls_twice", []),
        ("jumps_back_once", []),
        ("plain", [6]),
        ("calling", [12 + 6]),
        ("calls_a_loop", [6, 8 + 10]),
        ("nested", [6, 14]),
    ],
)
def test_a_loop_s_size_covers_its_inner_loops_and_callees(elf, routine, sizes):
    assert [loop.code_size for loop in loops_of(elf, routine)] == sizes


def test_a_callee_s_cycles_count_unless_they_are_in_a_loop_of_its_own(elf):
    [calling] = loops_of(elf, "calling")
    inner, outer = loops_of(elf, "calls_a_loop")
    assert calling.cycles == pytest.approx(100 * (2 * (2 + 5) + 3), rel=0.03)
    assert inner.cycles == pytest.approx(10 * 100 * 4, rel=0.03)
    assert outer.cycles < inner.cycles / 20


def test_the_meter_keeps_only_hot_loops(elf):
    meter = ModelMeter(elf)
    for routine in ("plain", "hot_and_cold"):
        meter.run(routine, [], [], b"")
    assert meter.hot_loops == [HotLoop("hot_and_cold", 10, 6, "hot_and_cold", 99)]
