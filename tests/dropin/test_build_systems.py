"""A tree dropped into a project builds without a warning, and the program then logs in."""

import shutil
import subprocess
from pathlib import Path

import pytest

from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import run_tool
from support.builds import toolchain_or_skip
from support.tools import needs

APPLICATION = Path(__file__).with_name("application.c")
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


def new_project(folder, tree, source="main.c"):
    project = folder / "my project"
    shutil.copytree(tree, project / "vendor/opaquegen")
    shutil.copy(APPLICATION, project / source)
    return project


def run(*command):
    run_tool(command, "build the project")


def assert_logs_in(objects, folder, fpu):
    image = toolchain_or_skip("gcc", fpu=fpu).link(objects, folder / "firmware.elf", keep=["main"])
    assert Machine(image).call("main").status == 0


def build_with_cmake(project, source, **settings):
    """Build with flags for C and C++ but none for assembly, as many toolchain files do."""
    languages = "C CXX" if source.endswith(".cpp") else "C"
    (project / "CMakeLists.txt").write_text(CMAKE_LISTS.format(languages=languages, source=source))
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
