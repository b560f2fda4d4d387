"""The bare machine, and the cycle model against prices worked out from Arm's manual."""

import threading
import time

import pytest
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from opaquegen.errors import CheckFailed
from opaquegen.hil import machine as machine_module
from opaquegen.hil.image import Image
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import find_toolchain

pytestmark = pytest.mark.quick

RETURN = 3  # bx lr

# Each routine starts on a word boundary with r0 -> 64 bytes and r1 = 0, and ends in bx lr.
PRICES = {
    "multiplies": ("umaal r2, r3, r1, r1; umull r2, r3, r1, r1; muls r2, r1, r2", 3),
    "load": ("ldr r2, [r0]", 2),
    "loads_overlap": ("ldr r2, [r0]; ldr r3, [r0, #4]; str r2, [r0, r1]", 2 + 1 + 1),
    "load_feeds_address": ("str r0, [r0]; nop; ldr r2, [r0]; ldr r3, [r2]", 1 + 1 + 2 + 2),
    "sum_feeds_address": ("adds r0, #4; ldr r2, [r0]", 1 + 3),
    "write_buffer": ("str r1, [r0]; str r1, [r0, #4]", 1 + 2),
    "indexed_store": ("str r1, [r0, r1]", 2),
    "index_is_base": ("lsrs r0, #1; nop; str r1, [r0, r0]", 1 + 1 + 2),
    "straddling_load": ("movs r2, #0; ldr.w r3, [r0]", 1 + 3),
    "bursts": ("ldrd r2, r3, [r0]; stm r0!, {r1, r2, r3}", 3 + 4),
    "folded_it": ("cmp r1, #0; it eq; moveq r2, r1", 2),
    "unfolded_it": ("cmp.w r1, #0; it eq; moveq r2, r1", 3),
    "loop": ("movs r2, #10; 1: subs r2, #1; bne 1b", 1 + 10 * 3 - 1),
    "straddling_target": ("b 1f; 1: mov.w r2, #0", 3 + 1),
    "skipped_return": ("push {lr}; cmp r1, #0; it ne; popne {pc}; add sp, #4", 1 + 1 + 0 + 1 + 1),
    "fpu_moves": ("vmov s0, r1; vmov r2, r3, d0; vpush {d0}; vpop {d0}", 1 + 2 + 3 + 3),
    "division": ("udiv r2, r0, r0", 12),
}
DEPTHS = {
    "frame": ("push {r4, r5}; sub sp, #40; add sp, #40; pop {r4, r5}", 48),
    "pre_indexed": ("str r1, [sp, #-24]!; ldr r1, [sp], #24", 24),
    "computed": ("mov r2, sp; sub r3, r2, #800; mov sp, r3; b 1f; 1: mov sp, r2", 800),
}
OTHERS = {
    "sixth_argument": "ldr r0, [sp, #4]",
    "add_r8_r9": "add r4, r8, r9",
    "read_unset": "ldr r0, [sp, #-8]; mrs r1, apsr",
    "twice": "push {r4, lr}; bl division; bl division; pop {r4, lr}",
    "wild_load": "ldr r0, [r0]",
    "endless": "1: b 1b",
}


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    routines = {name: code for name, (code, _) in (PRICES | DEPTHS).items()} | OTHERS
    source = tmp_path_factory.mktemp("machine") / "routines.S"
    lines = [".syntax unified; .thumb; .text"]
    for name, code in routines.items():
        lines.append(f".balign 4; .global {name}; .type {name}, %function; {name}: {code}; bx lr")
    source.write_text("\n".join([*lines, ""]))
    return find_toolchain(fpu=True).build([source], source.with_suffix(".elf"))


@pytest.fixture(scope="module")
def bare_machine(elf):
    return Machine(elf)


@pytest.mark.parametrize("name", PRICES)
def test_cycles(bare_machine, name):
    assert (
        bare_machine.call(name, bare_machine.alloc(64), 0, timed=True).cost.cycles
        == PRICES[name][1] + RETURN
    )


@pytest.mark.parametrize("name", DEPTHS)
def test_stack_depth(bare_machine, name):
    assert bare_machine.call(name, timed=True).cost.stack == DEPTHS[name][1]


def test_the_profile_splits_a_call_by_function_and_does_not_accumulate(bare_machine):
    bare_machine.call("twice", 1, timed=True)
    bare_machine.call("twice", 1)
    cost = bare_machine.call("twice", 1, timed=True).cost
    assert cost.calls == {"twice": 1, "division": 2}
    assert cost.profile["division"] >= 2 * (12 + RETURN)
    assert cost.profile.total() == cost.cycles


def test_arguments_past_the_fourth_go_on_the_stack(bare_machine):
    assert bare_machine.call("sixth_argument", 1, 2, 3, 4, 5, -6).status == -6


def test_chosen_registers_and_clobbers(bare_machine):
    result = bare_machine.call("add_r8_r9", registers={"r8": 40, "r9": 2})
    assert (result.registers["r4"], result.clobbered) == (42, ["r4"])


def test_what_was_never_set_holds_seeded_noise(elf):
    runs = [Machine(elf, seed).call("read_unset").registers for seed in (1, 1, 2, 3)]
    assert runs[0] == runs[1]
    for register in ("r0", "r1", "r7", "s20"):
        assert len({run[register] for run in runs}) == 3


def test_an_image_that_claims_gigabytes_is_refused_before_they_are_allocated(elf, tmp_path):
    with elf.open("rb") as stream:
        parsed = ELFFile(stream)
        index = [segment["p_type"] for segment in parsed.iter_segments()].index("PT_LOAD")
    memory_size = parsed["e_phoff"] + index * parsed["e_phentsize"] + 20
    content = bytearray(elf.read_bytes())
    content[memory_size : memory_size + 4] = b"\xff" * 4
    (tmp_path / "corrupt.elf").write_bytes(content)
    with pytest.raises(ELFError, match="claim over 256 MiB"):
        Image(tmp_path / "corrupt.elf")


def test_a_fault_names_its_place(bare_machine):
    with pytest.raises(CheckFailed, match=r"wild_load faulted near wild_load\+0x0"):
        bare_machine.call("wild_load", 0)


def test_an_endless_loop_is_stopped(bare_machine, monkeypatch):
    monkeypatch.setattr(machine_module, "_TIME_LIMIT_SECONDS", 0.5)
    with pytest.raises(CheckFailed, match="did not return"):
        bare_machine.call("endless", timed=True)


@pytest.mark.parametrize("timed", [False, True])
def test_ctrl_c_ends_an_endless_loop_at_once(bare_machine, press_ctrl_c, timed):
    started = time.process_time()
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, press_ctrl_c).start()
        bare_machine.call("endless", timed=timed)
    assert time.process_time() - started < 5
