"""A debugger finds the caller from any instruction of the assembly.

Each function runs in the emulator. Before each instruction, the DWARF in the image must lead to the
sp, the return address and the r4-r11 that the function was really called with.
"""

import re
from bisect import bisect_right
from contextlib import suppress

import pytest
import unicorn
from elftools.dwarf.callframe import FDE, RegisterRule
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from unicorn import arm_const

from opaquegen.codegen.options import PROFILES
from opaquegen.codegen.targets.arm.finishing import finished
from opaquegen.codegen.targets.arm.statements import read_statement
from opaquegen.errors import CheckFailed
from opaquegen.hil.cores import CORES
from opaquegen.hil.machine import Machine
from support.builds import Build, toolchain_or_skip
from support.yielding import WITH_HOOK

SP, LR = 13, 14
DWARF_REGISTERS = {n: getattr(arm_const, f"UC_ARM_REG_R{n}") for n in range(15)}
DWARF_REGISTERS |= {64 + n: getattr(arm_const, f"UC_ARM_REG_S{n}") for n in range(32)}
RETURN = bytes.fromhex("7047")  # bx lr
PATIENCE = 30_000  # steps after which a loop is stopped, as its count may be any argument


class Debugger:
    def __init__(self, build):
        self.machine = Machine(build.elf, core=build.toolchain.core)
        with build.elf.open("rb") as stream:
            entries = ELFFile(stream).get_dwarf_info().CFI_entries()
            self.tables = {
                entry["initial_location"] & ~1: entry.get_decoded().table
                for entry in entries
                if isinstance(entry, FDE)
            }
        self.visited = set()

    def register(self, number):
        return self.machine.cpu.reg_read(DWARF_REGISTERS[number])

    def unwind(self, start, address, registers):
        """The caller's values of these registers, as the frame information gives them."""
        table = self.tables[start]
        row = table[bisect_right(table, address, key=lambda row: row["pc"] & ~1) - 1]
        frame = self.register(row["cfa"].reg) + row["cfa"].offset

        def value(number):
            if number not in row:
                return frame if number == SP else self.register(number)
            if row[number].type == RegisterRule.REGISTER:
                return self.register(row[number].arg)
            assert row[number].type == RegisterRule.OFFSET
            return int.from_bytes(self.machine.read(frame + row[number].arg, 4), "little")

        return {number: value(number) for number in registers}

    def step_through(self, name, tail):
        """Call a function, which may end in `tail`. Returns where unwinding went wrong."""
        machine, truth, wrong, idle = self.machine, {}, [], 0
        registers = [SP, LR] if name.endswith("_regs") else [SP, LR, *range(4, 12)]

        def step(cpu, address, _size, start):
            nonlocal idle
            idle = idle + 1 if address in seen else 0
            if idle > PATIENCE:
                cpu.emu_stop()
            if idle > 1:
                return
            seen.add(address)
            if not truth:
                truth.update({number: self.register(number) for number in registers})
            if self.unwind(start, address, registers) != truth:
                wrong.append("{}+{:#x}".format(*machine.image.function_at(address)))

        seen, hooks = set(), []
        for function in (name, tail):
            start = machine.address(function) & ~1
            end = start + machine.image.sizes[function] - 1
            hooks.append(machine.cpu.hook_add(unicorn.UC_HOOK_CODE, step, start, start, end))
        machine.cpu.ctl_flush_tb()  # code that ran before has no hook compiled in
        machine.free_all()
        pointers = [machine.alloc(0x2000) for _ in range(13)]
        with suppress(CheckFailed):  # a function that stops early shows in `visited`
            machine.call(name, *pointers, registers={f"r{n}": pointers[n] for n in range(13)})
        for hook in hooks:
            machine.cpu.hook_del(hook)
        self.visited |= seen
        return wrong


def assert_unwinds(build):
    text = "".join(path.read_text() for path in build.tree.glob("src/*.S"))
    bodies = dict(re.findall(r"^FUNCTION (\w+)\n(.*?)^END", text, re.DOTALL | re.MULTILINE))
    debugger = Debugger(build)
    for name, address in debugger.machine.image.symbols.items():
        if name.endswith("_body"):  # the entries are tested without the C that they call
            debugger.machine.write(address & ~1, RETURN)
    tail = "og_wipe_and_return"
    assert [at for name in bodies.keys() - {tail} for at in debugger.step_through(name, tail)] == []
    lines = "".join(bodies.values()).splitlines()
    assert len(debugger.visited) >= 0.99 * sum(bool(read_statement(x).mnemonic) for x in lines)


@pytest.mark.parametrize("profile", PROFILES)
def test_every_instruction_unwinds(arm_build, assembly_target, profile):
    assert_unwinds(arm_build(assembly_target, profile))


@pytest.mark.slow
def test_so_it_does_with_clang_and_a_reserved_register(arm_build, assembly_target):
    assert_unwinds(arm_build(assembly_target, compiler="clang", reserve="r9"))


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("-DOG_YIELD_KEEPS_R9=1",), ("-fstack-protector-all",)])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("core", ["cortex-m4f", "cortex-m0plus"])
def test_a_yield_point_unwinds(tree, tmp_path, core, compiler, flags):
    toolchain = toolchain_or_skip(compiler, core=CORES[core], flags=("-g", *WITH_HOOK, *flags))
    (tmp_path / "canary.c").write_text("int __stack_chk_guard; void __stack_chk_fail(void) {}")
    sources = [tree() / "src/og_yield.c", tmp_path / "canary.c"]
    debugger = Debugger(Build(tree(), toolchain, [], toolchain.build(sources, tmp_path / "a.elf")))
    assert debugger.step_through("og_yield_point", tail="og_yield_point") == []
    start = debugger.machine.address("og_yield_point") & ~1
    assert len(debugger.visited) > 15
    assert debugger.machine.read(start, 2) == bytes.fromhex("f8b5")  # no code before its first push


def test_frame_information_takes_no_flash(arm_build, assembly_target):
    for path in arm_build(assembly_target).objects:
        with path.open("rb") as stream:
            sections = ELFFile(stream).iter_sections()
            loaded = [s.name for s in sections if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
        assert [name for name in loaded if "frame" in name] == []


def finish(body, reserved=()):
    text = "\n".join(["FUNCTION f", *body.split("; "), "END f"])
    return "; ".join(map(str.strip, finished({"f.S": text}, reserved)["f.S"].splitlines()[1:-1]))


@pytest.mark.quick
def test_code_after_an_early_return_gets_its_own_frame_back():
    assert finish("cbz r0, 1f; push {r4, lr}; pop {r4, pc}; 1:; bx lr").endswith(
        "pop {r4, pc}; .cfi_def_cfa_offset 0; .cfi_restore r4; .cfi_restore lr; 1:; bx lr"
    )


@pytest.mark.quick
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("movs r4, #0; bx lr", "loses the caller's r4"),
        ("bl g; bx lr", "loses the caller's lr"),
        ("add sp, r0; bx lr", "not a constant"),
        ("1: push {r0}; bne 1b; bx lr", "different frames"),
        ("push {r4-r11, lr}; pop {r4-r11, pc}", "reserved r9"),
    ],
)
def test_code_that_cannot_be_described_is_refused(body, reason):
    with pytest.raises(ValueError, match=reason):
        finish(body, reserved=(9,))
