"""A tree adds no warning, unprefixed symbol or static RAM to the project around it."""

import re
import subprocess
from itertools import product

import pytest
from elftools.elf.elffile import ELFFile

from opaquegen.codegen.options import PROFILES
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.hil.image import Image
from opaquegen.hil.toolchain import run_tool, tree_sources
from support.builds import toolchain_or_skip
from support.tools import needs

STRICT = ("-Wall", "-Wextra", "-pedantic", "-Werror")
TREES = [
    ("cortex-m4", "fast"),
    pytest.param("cortex-m4", "small", marks=pytest.mark.slow),
    pytest.param("cortex-m4f", "fast", marks=pytest.mark.slow),
    ("cortex-m0", "fast"),
    ("portable", "fast"),
]
each_tree = pytest.mark.parametrize(("target", "profile"), TREES)


def pytest_generate_tests(metafunc):
    """The sample is small because test_build_systems.py builds the other trees with -Werror too."""
    if "strict_build" in metafunc.fixturenames:
        builds = [
            ("portable", "small", "gcc", "s", False),
            ("portable", "fast", "clang", "1", True),
        ]
        if metafunc.config.getoption("exhaustive"):
            builds = list(product(TARGETS, PROFILES, ("gcc", "clang"), "0g123s", (False, True)))
        builds = [build for build in builds if build[-1] or build[0] != "cortex-m4f"]
        metafunc.parametrize("strict_build", builds, ids=lambda build: "-".join(map(str, build)))


@pytest.mark.slow
def test_it_compiles_without_a_warning(tree, tmp_path, strict_build):
    target, profile, compiler, level, fpu = strict_build
    toolchain = toolchain_or_skip(compiler, level=level, fpu=fpu, flags=("-std=c99", *STRICT))
    assert toolchain.compile_tree(tree(target, profile), tmp_path)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_each_header_stands_alone_in_cpp_and_keeps_c_linkage(tree, compiler):
    needs(compiler)
    for header in (tree() / "include/opaquegen").iterdir():
        function = re.findall(r"^\w+ (og_\w+)\(", header.read_text(), re.MULTILINE)[-1]
        # This redeclaration is an error unless the header gave the function C linkage too.
        source = (
            f'#include "opaquegen/{header.name}"\nextern "C" decltype({function}) {function};\n'
        )
        command = [compiler, "-std=c++11", *STRICT, "-fsyntax-only", f"-I{tree() / 'include'}"]
        subprocess.run([*command, "-xc++", "-"], input=source, text=True, check=True)


@each_tree
def test_every_global_symbol_is_ours_and_nothing_else_is_needed(arm_build, target, profile):
    names = set()
    for path in arm_build(target, profile).objects:
        with path.open("rb") as stream:
            symbols = ELFFile(stream).get_section_by_name(".symtab").iter_symbols()
            found = {s.name for s in symbols if s["st_info"]["bind"] != "STB_LOCAL"}
        if target == "cortex-m0" and path.name == "og_argon2id_memory.c.o":
            found -= {"__aeabi_uidiv", "__aeabi_uidivmod"}  # that core has no divide instruction
        names |= found
    assert "og_opaque_client_login_start" in names
    # Clang's unwind tables refer to __aeabi_unwind_* routines, which no code calls.
    assert [name for name in names if not name.startswith(("og_", "__aeabi_unwind_"))] == []


@each_tree
def test_there_is_no_static_ram(arm_build, target, profile):
    """This looks at the object files, because an image that Zig links includes Zig's runtime."""
    assert {Image(path).static_ram for path in arm_build(target, profile).objects} == {0}


@each_tree
def test_only_two_system_headers_are_included(tree, target, profile):
    text = "".join(path.read_text() for path in tree(target, profile).rglob("*.[chS]"))
    assert set(re.findall(r"#\s*include <(.*)>", text)) == {"stddef.h", "stdint.h"}


def fpu_instructions(build):
    needs("arm-none-eabi-objdump")
    assembled = [path for path in build.objects if path.name.endswith(".S.o")]
    listing = run_tool(["arm-none-eabi-objdump", "-d", *assembled], "disassemble")
    return re.findall(r"\t(v[a-z.\d]+)\t", listing)


@pytest.mark.parametrize("profile", PROFILES)
def test_the_cortex_m4_assembly_has_no_fpu_instruction(arm_build, profile):
    assert fpu_instructions(arm_build("cortex-m4", profile)) == []


def test_the_cortex_m4f_assembly_has_some(arm_build):
    assert "vmov" in fpu_instructions(arm_build("cortex-m4f"))


def refusals(toolchain, tree, folder):
    """What the compiler says about each assembly file."""
    for source in tree_sources(tree):
        if source.suffix == ".S":
            with pytest.raises(UsageError) as refusal:
                toolchain.compile([source], folder)
            yield str(refusal.value)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("cpu", ["cortex-m0", "cortex-m3", "cortex-m33+nodsp"])
def test_a_core_without_umaal_is_sent_to_the_cortex_m0_tree(tree, tmp_path, compiler, cpu):
    messages = list(refusals(toolchain_or_skip(compiler, cpu=cpu), tree(), tmp_path))
    assert messages
    for message in messages:
        assert "use the cortex-m0 tree" in message


def test_the_fpu_tree_refuses_soft_float(tree, tmp_path):
    message = next(refusals(toolchain_or_skip(fpu=False), tree("cortex-m4f"), tmp_path))
    assert "use the cortex-m4 tree" in message


def test_each_readme_has_its_own_warning_and_no_other(tree):
    readmes = {
        "Constant time depends on the core's multiplier": tree("portable"),
        "An RTOS must save FPU registers": tree("cortex-m4f"),
        "DO NOT SHIP": tree(wipe=False),
    }
    for warning, warned in readmes.items():
        for folder in [tree(), *readmes.values()]:
            assert (warning in (folder / "README.md").read_text()) == (folder == warned)


def test_each_readme_says_that_hard_float_makes_a_floating_point_task(tree, any_target):
    readme = " ".join((tree(any_target) / "README.md").read_text().split())
    assert "each task that calls the library is a floating-point task" in readme


def test_a_tree_that_does_not_wipe_says_so_in_every_build(tree, tmp_path):
    needs("cmake", "make", "cc")
    for folder, warned in ((tree(), False), (tree(wipe=False), True)):
        make = ["make", "-f", folder / "opaquegen.mk", "--eval=all:", "all"]
        cmake = ["cmake", "-S", folder, "-B", tmp_path / folder.name]
        for command in (make, [*cmake, "-DCMAKE_C_COMPILER_WORKS=1", "-DCMAKE_C_ABI_COMPILED=1"]):
            done = subprocess.run(command, capture_output=True, text=True, check=True)
            assert ("DO NOT SHIP" in done.stderr) == warned
