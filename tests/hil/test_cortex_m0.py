"""The Cortex-M0 and M0+: prices worked out from Arm's manuals, and what makes them fault."""

import pytest

from opaquegen.errors import CheckFailed
from opaquegen.hil.cores import CORES
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import find_toolchain

pytestmark = pytest.mark.quick

# Code -> its cycles on the M0+ and on the M0. It starts with r0 -> 64 bytes and r1 = 0.
PRICES = {
    "muls r2, r1, r2; mov r12, r2; add r2, r12; bx lr": (3 + 2, 3 + 3),
    "ldr r2, [r0]; ldr r3, [r0, #4]; strb r2, [r0, r1]; bx lr": (6 + 2, 6 + 3),
    "stm r0!, {r1, r2, r3}; ldm r0, {r0, r1}; bx lr": (4 + 3 + 2, 4 + 3 + 3),
    "movs r2, #10; 1: subs r2, #1; bne 1b; bx lr": (21 + 9 + 2, 21 + 18 + 3),
    "push {r4, lr}; bl 1f; pop {r4, pc}; 1: mov pc, lr": (3 + 3 + 2 + 4, 3 + 4 + 3 + 5),
    "msr apsr_nzcvq, r1; bx lr": (3 + 2, 4 + 3),
}
# Code -> the alignment that r0 needs.
ACCESSES = {
    "ldr r1, [r0]; bx lr": 4,
    "str r1, [r0]; bx lr": 4,
    "ldrsh r1, [r0, r1]; bx lr": 2,
    "strh r1, [r0]; bx lr": 2,
    "ldm r0!, {r1, r2}; bx lr": 4,
    "stm r0!, {r1, r2}; bx lr": 4,
}
NOT_ARMV6_M = ["umull r0, r1, r2, r3; bx lr", "add.w r0, r1, r2; bx lr"]
NAMES = {code: f"snippet{i}" for i, code in enumerate([*PRICES, *ACCESSES, *NOT_ARMV6_M])}


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    source = tmp_path_factory.mktemp("cortex-m0") / "snippets.S"
    functions = (f".global {name}; .thumb_func; {name}: {code}\n" for code, name in NAMES.items())
    source.write_text(".syntax unified\n.thumb\n" + "".join(functions))
    return find_toolchain().build([source], source.with_suffix(".elf"))


@pytest.fixture
def m0_plus(elf):
    return Machine(elf, core=CORES["cortex-m0plus"])


@pytest.mark.parametrize("code", PRICES)
def test_cycles(elf, code):
    machines = [Machine(elf, core=CORES[name]) for name in ("cortex-m0plus", "cortex-m0")]
    calls = [each.call(NAMES[code], each.alloc(64), 0, timed=True) for each in machines]
    assert tuple(call.cost.cycles for call in calls) == PRICES[code]


@pytest.mark.parametrize("code", ACCESSES)
def test_an_unaligned_access_faults(m0_plus, code):
    m0_plus.call(NAMES[code], m0_plus.alloc(16, misalign=ACCESSES[code]), 0)
    with pytest.raises(CheckFailed, match=r"\+0x0: an unaligned access"):
        m0_plus.call(NAMES[code], m0_plus.alloc(16, misalign=ACCESSES[code] // 2), 0)


@pytest.mark.parametrize("code", NOT_ARMV6_M)
def test_an_instruction_of_a_larger_core_faults(m0_plus, code):
    with pytest.raises(CheckFailed, match="Invalid instruction"):
        m0_plus.call(NAMES[code], 0)
