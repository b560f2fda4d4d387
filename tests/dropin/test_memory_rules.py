"""A login works in execute-only flash, away from its link address, and with the alignment trap."""

import subprocess
from pathlib import Path

import pytest
import unicorn
from elftools.elf.constants import SH_FLAGS
from elftools.elf.descriptions import describe_reloc_type
from elftools.elf.elffile import ELFFile

from opaquegen.errors import CheckFailed
from opaquegen.hil.machine import Machine
from support.firmware_builds import (
    APPLICATION,
    APPLICATION_PARTS,
    link_application,
    marked_execute_only,
    run,
    sections,
)
from support.tools import needs

MOVED_BY = 0x12_3450
TRAPPING_BOARD = Path(__file__).with_name("an386")


def reads_of_code_during_a_login(build, folder):
    image = link_application(build, folder)
    machine, text, reads = Machine(image, core=build.toolchain.core), sections(image)[".text"], []

    def note(cpu, _access, address, *_):
        reads.append(machine.image.function_at(address)[0])
        cpu.emu_stop()

    end = text.sh_addr + text.sh_size - 1
    machine.cpu.hook_add(unicorn.UC_HOOK_MEM_READ, note, begin=text.sh_addr, end=end)
    try:
        assert machine.call("main").status == 0
    except CheckFailed:
        if not reads:
            raise
    return reads


def test_execute_only_flash(arm_build, any_target, tmp_path):
    build = arm_build(any_target, compiler="gcc", flags=("-mpure-code", "-DOG_EXECUTE_ONLY"))
    assert reads_of_code_during_a_login(build, tmp_path) == []
    assert marked_execute_only(build.objects) == {True}


def test_an_ordinary_build_is_not_marked_execute_only(arm_build, assembly_target):
    """GNU ld 2.40 links a broken image if marked and unmarked code both need veneers."""
    assert marked_execute_only(arm_build(assembly_target).objects) == {False}


def test_without_the_flag_the_c_does_read_its_code(arm_build, tmp_path):
    assert reads_of_code_during_a_login(arm_build(compiler="gcc"), tmp_path)


def logs_in_elsewhere(build, folder):
    """Act as a loader: move the whole image, correct the addresses in its GOT, and call main."""
    needs("arm-none-eabi-objcopy")
    moved = folder / "moved.elf"
    image = link_application(build, folder)
    run("arm-none-eabi-objcopy", f"--change-addresses={MOVED_BY}", image, moved)
    machine, table = Machine(moved, core=build.toolchain.core), sections(moved)[".got"]
    assert machine.address("main") == Machine(image).address("main") + MOVED_BY
    for entry in range(table.sh_addr, table.sh_addr + table.sh_size, 4):
        address = int.from_bytes(machine.read(entry, 4), "little") + MOVED_BY
        machine.write(entry, address.to_bytes(4, "little"))
    return machine.call("main", registers={"r9": table.sh_addr}).status == 0


def relocation_types(path):
    """The kinds of address that the linker must fill in, in what is loaded from this object."""
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        for table in elf.iter_sections("SHT_REL"):
            if elf.get_section(table["sh_info"])["sh_flags"] & SH_FLAGS.SHF_ALLOC:
                for relocation in table.iter_relocations():
                    yield describe_reloc_type(relocation["r_info_type"], elf)


def test_a_position_independent_image(arm_build, any_target, tmp_path):
    build = arm_build(any_target, compiler="gcc", flags=("-fPIE",))
    assert logs_in_elsewhere(build, tmp_path)
    # The library leaves a loader nothing to correct. Only the application's own code does.
    for path in build.objects:
        for kind in relocation_types(path):
            assert "ABS" not in kind and "GOT" not in kind, f"{kind} in {path.name}"


@pytest.mark.slow
def test_an_image_that_finds_its_data_through_r9(arm_build, any_target, tmp_path):
    flags = ("-fPIC", "-msingle-pic-base", "-mpic-register=r9", "-mno-pic-data-is-text-relative")
    build = arm_build(any_target, "small", compiler="gcc", flags=flags, only=APPLICATION_PARTS)
    assert logs_in_elsewhere(build, tmp_path)


def exit_status_with_the_trap_on(build, folder):
    needs("qemu-system-arm")
    toolchain, image = build.toolchain, folder / "trapping.elf"
    sources = [APPLICATION, TRAPPING_BOARD / "start.c"]
    objects = toolchain.compile(sources, folder, [build.tree / "include"]) + build.objects
    toolchain.link(objects, image, TRAPPING_BOARD / "memory.ld", ["reset_handler"])
    command = ["qemu-system-arm", "-M", "mps2-an386", "-semihosting", "-kernel", image]
    command += ["-display", "none", "-monitor", "none", "-serial", "none", "-nic", "none"]
    return subprocess.run(command, capture_output=True, timeout=120).returncode


@pytest.mark.slow
def test_the_unaligned_access_trap_with_the_flag_that_the_manual_gives(
    arm_build, any_target, tmp_path
):
    flags = ("-mno-unaligned-access",)
    build = arm_build(any_target, compiler="gcc", flags=flags, only=APPLICATION_PARTS)
    assert exit_status_with_the_trap_on(build, tmp_path) == 0


@pytest.mark.slow
def test_without_that_flag_the_trap_does_fire(arm_build, tmp_path):
    assert exit_status_with_the_trap_on(arm_build(compiler="gcc"), tmp_path) == 2
