"""A tree's objects link with GNU ld without a warning, and declare what other linkers check."""

from importlib.resources import files

import pytest
from elftools.elf.elffile import ELFFile

from support.builds import toolchain_or_skip
from support.firmware_builds import APPLICATION, logs_in, run
from support.tools import needs

RUNTIME = files("opaquegen.hil") / "runtime"


def assembled(build):
    return [path for path in build.objects if path.name.endswith(".S.o")]


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.slow)])
def test_gnu_ld_has_no_warning(arm_build, any_target, compiler, tmp_path):
    """One compiler makes every object, memcpy too: ld warns of any mix of GCC's and Clang's."""
    needs("arm-none-eabi-ld")
    build, image = arm_build(any_target, compiler=compiler), tmp_path / "firmware.elf"
    sources = [APPLICATION, *RUNTIME.glob("*.c")]
    objects = build.toolchain.compile(sources, tmp_path, [build.tree / "include"]) + build.objects
    options = ["--fatal-warnings", "--gc-sections", "-e", "main", "-T", RUNTIME / "library.ld"]
    run("arm-none-eabi-ld", *options, *objects, "-o", image)
    assert logs_in(image, any_target)


def attributes(path):
    with path.open("rb") as stream:
        section = ELFFile(stream).get_section_by_name(".ARM.attributes")
        groups = (group for vendor in section.iter_subsections() for group in vendor.subsubsections)
        return {each.tag: each.value for group in groups for each in group.iter_attributes()}


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.slow)])
def test_the_assembly_declares_that_it_keeps_the_stack_aligned(
    arm_build, assembly_target, compiler
):
    declared = map(attributes, assembled(arm_build(assembly_target, compiler=compiler)))
    assert {each["TAG_ABI_ALIGN_PRESERVED"] for each in declared} == {1}


@pytest.mark.parametrize(
    "flags", [("-fshort-wchar", "-fshort-enums"), ("-fno-short-wchar", "-fno-short-enums")]
)
def test_the_assembly_links_with_c_of_any_enum_and_wchar_size(
    arm_build, assembly_target, flags, tmp_path
):
    needs("arm-none-eabi-ld")
    build = arm_build(assembly_target, compiler="gcc")
    toolchain = toolchain_or_skip("gcc", core=build.toolchain.core, flags=flags)
    objects = toolchain.compile([APPLICATION], tmp_path, [build.tree / "include"])
    joined = tmp_path / "joined.o"
    run("arm-none-eabi-ld", "--fatal-warnings", "-r", *objects, *assembled(build), "-o", joined)
    assert attributes(joined)["TAG_ABI_ENUM_SIZE"] == attributes(objects[0])["TAG_ABI_ENUM_SIZE"]
