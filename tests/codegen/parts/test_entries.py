"""The wipe-on-return entries, judged in Unicorn by running them on two sets of secrets."""

import ctypes
import itertools
import struct

import pytest
import unicorn
from unicorn import arm_const

from opaquegen.errors import UsageError
from opaquegen.hil.toolchain import tree_sources
from support.builds import toolchain_or_skip
from support.exchanges import SCRIPTS, honest
from support.host import build_library

SECRETS = [bytes(range(32)), bytes(range(255, 223, -1))]
STACKED = [
    getattr(arm_const, f"UC_ARM_REG_{name}")
    for name in ("R0", "R1", "R2", "R3", "R12", "LR", "PC", "CPSR", *(f"S{i}" for i in range(16)))
]


def multiply(device, secret):
    device.free_all()
    out, scalar = device.alloc(32), device.alloc(secret)
    return device.call("og_scalar_mul", out, scalar, scalar), device.read(out, 32)


def test_without_the_wipe_two_secrets_leave_different_traces(machine):
    device = machine(wipe=False)
    first, second = (multiply(device, secret)[0] for secret in SECRETS)
    assert first.dead_stack != second.dead_stack
    assert first.registers != second.registers


class Interrupt:
    """Pushes an exception frame, FPU registers included, before one instruction of the wipe."""

    def __init__(self, device):
        self.countdown = -1
        start = device.address("og_wipe_and_return") & ~1
        end = start + device.image.sizes["og_wipe_and_return"] - 1
        device.cpu.hook_add(unicorn.UC_HOOK_CODE, self.step, begin=start, end=end)

    def step(self, cpu, *_):
        self.countdown -= 1
        if self.countdown == 0:
            frame = struct.pack("<24I8x", *map(cpu.reg_read, STACKED))
            cpu.mem_write(cpu.reg_read(arm_const.UC_ARM_REG_SP) - len(frame) & ~7, frame)


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m4f"])
def test_an_interrupt_at_any_point_of_the_wipe_changes_nothing(machine, target):
    device = machine(target)
    interrupt = Interrupt(device)
    products = [multiply(device, secret)[1] for secret in SECRETS]
    for moment in itertools.count(1):
        traces = []
        for secret, product in zip(SECRETS, products, strict=True):
            interrupt.countdown = moment
            result, output = multiply(device, secret)
            assert (output, result.clobbered) == (product, [])
            traces.append((result.dead_stack, result.registers))
        assert traces[0] == traces[1], f"interrupted before instruction {moment}"
        if interrupt.countdown > 0:
            break
    assert moment > 30


def test_wiping_costs_under_one_percent_of_a_login(device):
    def cycles(side, steps):
        return sum(step.result.cycles for step in steps if f"{side}_login" in step.call.operation)

    wiped, bare = (honest(SCRIPTS["opaque"], device(wipe=w, cycles=True)) for w in (True, False))
    for side in ("client", "server"):
        assert 1 < cycles(side, wiped) / cycles(side, bare) < 1.01


def test_the_assembly_refuses_a_big_endian_core(tree, tmp_path):
    toolchain = toolchain_or_skip("gcc", flags=["-mbig-endian"])
    with pytest.raises(UsageError, match="Use the portable tree"):
        toolchain.compile([tree() / "src/og_entries.S"], tmp_path)


PROBE = """
#include <string.h>
#include "opaquegen/ristretto255.h"
void og_scalar_invert_body(uint8_t *, const uint8_t *);

/* Copies what lies in the dead stack after an inversion. */
void dead_stack(uint8_t *copy, size_t size, const uint8_t *secret, int wiped)
{
    static uint8_t out[32];
    volatile uint8_t *const top = __builtin_frame_address(0);
    (wiped ? og_scalar_invert : og_scalar_invert_body)(out, secret);
    for (size_t i = 0; i < size; i++) {
        copy[i] = *(top - size - 128 + i);
    }
}
"""


def test_the_portable_entry_clears_the_stack_on_this_machine(tree, tmp_path):
    source = tree("portable")
    (tmp_path / "probe.c").write_text(PROBE)
    sources = [tmp_path / "probe.c", *tree_sources(source)]
    library = ctypes.CDLL(str(build_library(sources, tmp_path, [source / "include"], ["-O1"])))

    def dead_stack(secret, wiped):
        copy = ctypes.create_string_buffer(1024)
        library.dead_stack(copy, ctypes.c_size_t(len(copy)), secret, wiped)
        return copy.raw

    assert any(dead_stack(SECRETS[0], wiped=False))
    assert not any(dead_stack(SECRETS[0], wiped=True))
