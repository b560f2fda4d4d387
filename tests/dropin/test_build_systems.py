"""A tree dropped into a project builds without a warning, and the program then logs in."""

import subprocess

import pytest

from opaquegen.codegen import Options
from opaquegen.errors import UsageError
from opaquegen.hil.cores import core_of
from opaquegen.hil.machine import Machine
from support.builds import toolchain_or_skip
from support.firmware_builds import (
    APPLICATION,
    APPLICATION_PARTS,
    cpu_flags,
    logs_in,
    marked_execute_only,
    new_project,
    run,
)
from support.tools import needs

STRICT = "-Wall -Wextra -pedantic -Werror"
SOFT_FLOAT = "-mcpu=cortex-m4 -mthumb -mfloat-abi=soft"
HARD_FLOAT = "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16"
CLANG_FOR_ARM = "--target=arm-none-eabi -ffreestanding -fshort-enums"

CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.20)
project(firmware {languages})
add_subdirectory(vendor/opaquegen)
add_library(application STATIC {source})
target_link_libraries(application PRIVATE opaquegen)
"""

MAKEFILE = """
include vendor/opaquegen/opaquegen.mk
CPPFLAGS += $(OPAQUEGEN_CPPFLAGS)
ASFLAGS = $(CFLAGS)
OBJECTS = main.o $(addsuffix .o,$(basename $(OPAQUEGEN_SOURCES)))
objects: $(OBJECTS)
program: $(OBJECTS)
\t$(CC) $^ -o $@
"""


# As in Zephyr and CubeMX, the flags are on a target that the firmware links to.
CPU_ON_AN_INTERFACE = """
add_library(cpu INTERFACE)
target_compile_options(cpu INTERFACE {flags})
target_link_libraries(application PRIVATE cpu)
"""
DOCUMENTED_RECIPE = "target_link_libraries(opaquegen PRIVATE cpu)\n"

# As in CubeMX's Makefile, all objects go to one folder, and sources are found by their bare names.
FLAT_MAKEFILE = """
include vendor/opaquegen/opaquegen.mk
SOURCES = main.c $(OPAQUEGEN_SOURCES) $(wildcard other/*.c)
CPPFLAGS += $(OPAQUEGEN_CPPFLAGS) -I$(OPAQUEGEN_DIR)/src -Iother
VPATH = other $(OPAQUEGEN_DIR)/src
objects: $(addprefix build/,$(addsuffix .o,$(basename $(notdir $(SOURCES)))))
build/%.o: %.c
\t$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@
build/%.o: %.S
\t$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@
"""


def assert_logs_in(objects, folder, fpu):
    image = toolchain_or_skip("gcc", fpu=fpu).link(objects, folder / "firmware.elf", keep=["main"])
    assert Machine(image).call("main").status == 0


def build_with_cmake(project, source, more="", **settings):
    """Build with flags for C and C++ but none for assembly, as many toolchain files do."""
    languages = "C CXX" if source.endswith(".cpp") else "C"
    lists = CMAKE_LISTS.format(languages=languages, source=source) + more
    (project / "CMakeLists.txt").write_text(lists)
    settings |= {"SYSTEM_NAME": "Generic", "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY"}
    definitions = [f"-DCMAKE_{name}={value}" for name, value in settings.items()]
    build = project / "build"
    run("cmake", "-Werror=dev", "-Werror=deprecated", "-S", project, "-B", build, *definitions)
    run("cmake", "--build", build)
    return [build / "libapplication.a", build / "vendor/opaquegen/libopaquegen.a"]


def test_cmake_with_gcc_hard_float_and_cpp(tree, tmp_path):
    needs("cmake", "make", "arm-none-eabi-gcc", "arm-none-eabi-g++")
    flags = f"{HARD_FLOAT} {STRICT} -O2"
    archives = build_with_cmake(
        new_project(tmp_path, tree(), "main.cpp"),
        "main.cpp",
        C_COMPILER="arm-none-eabi-gcc",
        C_FLAGS=f"{flags} -std=c99",
        CXX_COMPILER="arm-none-eabi-g++",
        CXX_FLAGS=f"{flags} -fno-exceptions",
    )
    assert_logs_in(archives, tmp_path, fpu=True)
    assert marked_execute_only(tmp_path.glob("*/build/vendor/**/og_*.obj")) == {False}


@pytest.mark.slow
def test_cmake_with_clang_and_soft_float(tree, tmp_path):
    needs("cmake", "make", "clang", "arm-none-eabi-gcc")
    archives = build_with_cmake(
        new_project(tmp_path, tree(profile="small")),
        "main.c",
        C_COMPILER="clang",
        UNITY_BUILD="ON",
        C_FLAGS=f"{CLANG_FOR_ARM} {SOFT_FLOAT} {STRICT} -std=c99 -Os",
    )
    assert_logs_in(archives, tmp_path, fpu=False)


@pytest.mark.slow
def test_make_with_clang_and_hard_float(tree, tmp_path):
    needs("make", "clang", "arm-none-eabi-gcc")
    project = new_project(tmp_path, tree("cortex-m4f"))
    (project / "Makefile").write_text(MAKEFILE)
    flags = f"{CLANG_FOR_ARM} {HARD_FLOAT} {STRICT} -std=c99 -O2"
    run("make", "-C", project, "objects", "CC=clang", f"CFLAGS={flags}")
    assert_logs_in(sorted(project.rglob("*.o")), tmp_path, fpu=True)


def test_make_on_the_host(tree, tmp_path):
    needs("make", "gcc")
    project = new_project(tmp_path, tree("portable"))
    (project / "Makefile").write_text(MAKEFILE)
    run("make", "-C", project, "program", "CC=gcc", f"CFLAGS={STRICT} -std=c99 -O2")
    assert subprocess.run([project / "program"]).returncode == 0


@pytest.mark.slow
def test_an_ide_project_with_gcc_and_soft_float(tree, tmp_path):
    """An IDE compiles every source at -O0, and would give x.c and x.S the same object, x.o."""
    needs("arm-none-eabi-gcc")
    source = tree(profile="small")
    sources = [APPLICATION, *source.glob("src/*.[cS]")]
    flags = [*f"{SOFT_FLOAT} {STRICT} -std=gnu11 -O0".split(), f"-I{source / 'include'}"]
    subprocess.run(["arm-none-eabi-gcc", *flags, "-c", *sources], cwd=tmp_path, check=True)
    objects = sorted(tmp_path.glob("*.o"))
    assert len(objects) == len(sources)
    assert_logs_in(objects, tmp_path, fpu=False)


def assert_runs_on_its_core(objects, target, folder):
    toolchain = toolchain_or_skip("gcc", core=core_of(Options(target)))
    assert logs_in(toolchain.link(objects, folder / "firmware.elf", keep=["main"]), target)


@pytest.mark.slow
def test_cmake_with_the_cpu_on_an_interface_target(tree, tmp_path, any_target):
    needs("cmake", "make", "arm-none-eabi-gcc")
    project = new_project(tmp_path, tree(any_target, "small", only=APPLICATION_PARTS))
    more = CPU_ON_AN_INTERFACE.format(flags=f"{cpu_flags(any_target)} -Og -mpure-code")
    with pytest.raises(UsageError, match="given no -mcpu"):
        build_with_cmake(project, "main.c", more, C_COMPILER="arm-none-eabi-gcc")
    archives = build_with_cmake(project, "main.c", more + DOCUMENTED_RECIPE)
    assert_runs_on_its_core(archives, any_target, tmp_path)
    assert marked_execute_only(project.glob("build/vendor/**/og_*.obj")) == {True}


@pytest.mark.parametrize(
    ("settings", "more"),
    [
        ({"C_FLAGS": "-mcpu=arm7tdmi"}, ""),
        ({"BUILD_TYPE": "Debug", "C_FLAGS_DEBUG": "-march=armv4t"}, ""),
        ({}, CPU_ON_AN_INTERFACE.format(flags="-mcpu=arm7tdmi") + DOCUMENTED_RECIPE),
    ],
    ids=["flags", "build type", "interface"],
)
def test_an_old_arm_that_was_asked_for_is_not_refused(tree, tmp_path, settings, more):
    needs("cmake", "make", "arm-none-eabi-gcc")
    project = new_project(tmp_path, tree("portable", only=["x25519"]))
    (project / "main.c").write_text("int application;")
    archives = build_with_cmake(project, "main.c", more, C_COMPILER="arm-none-eabi-gcc", **settings)
    assert all(archive.exists() for archive in archives)


def test_cmake_with_a_precompiled_header_on_the_interface_target(tree, tmp_path, assembly_target):
    needs("cmake", "make", "arm-none-eabi-gcc")
    project = new_project(tmp_path, tree(assembly_target, only=["argon2id"]))
    (project / "main.c").write_text("from_the_header application;")
    (project / "common.h").write_text("typedef int from_the_header;")
    more = CPU_ON_AN_INTERFACE.format(flags=cpu_flags(assembly_target)) + DOCUMENTED_RECIPE
    more += "target_precompile_headers(cpu INTERFACE common.h)\n"
    archives = build_with_cmake(project, "main.c", more, C_COMPILER="arm-none-eabi-gcc")
    assert all(archive.exists() for archive in archives)


@pytest.mark.parametrize("compiler", ["arm-none-eabi-gcc", "clang --target=arm-none-eabi"])
def test_assembly_without_the_c_flags_names_them(tree, assembly_target, compiler):
    needs(compiler.split()[0])
    for source in tree(assembly_target).glob("src/*.S"):
        with pytest.raises(UsageError, match="given no -mcpu or no -mthumb") as refusal:
            run(*compiler.split(), "-E", source)
        assert "portable" not in str(refusal.value)


@pytest.mark.slow
def test_make_with_one_object_folder_and_another_crypto_library(tree, tmp_path, any_target):
    """The other library has a file for each of ours, under the same name without `og_`."""
    needs("make", "arm-none-eabi-gcc")
    source = tree(any_target, "small")
    project = new_project(tmp_path, source)
    for folder in ("other", "build"):
        (project / folder).mkdir()
    names = {path.stem.removeprefix("og_") for path in source.glob("src/*")}
    assert {"sha512", "hmac"} <= names
    for name in names:
        (project / f"other/{name}.h").write_text(f"#define OTHER_{name} 1\n")
    for name in ("sha512", "hmac"):
        includes = "".join(f"#include <{other}.h>\n" for other in names)
        total = " + ".join(f"OTHER_{other}" for other in names)
        (project / f"other/{name}.c").write_text(f"{includes}int {name} = {total};\n")
    (project / "Makefile").write_text(FLAT_MAKEFILE)
    flags = f"{cpu_flags(any_target)} -Og -mpure-code"
    run("make", "-C", project, "CC=arm-none-eabi-gcc", f"CFLAGS={flags}")
    objects = sorted(project.glob("build/*.o"))
    assert len(objects) == 3 + len(list(source.glob("src/*.[cS]")))
    assert_runs_on_its_core(objects, any_target, tmp_path)
    assert marked_execute_only(objects) == {True}
