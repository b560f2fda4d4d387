"""A C program written against the headers of release 0.1.0 still builds and gives its results."""

import ctypes
import re

import pytest

from opaquegen.errors import OpaquegenError
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import tree_sources
from support.host import build_library
from support.released import RELEASE

PROGRAM = RELEASE / "program.c"
# A struct may gain members at its end, which the program's initialisers then leave zero.
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers"]


def code_of(path):
    return re.sub(r"/\*.*?\*/", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)


def failing_line(tree, folder):
    """Build and run the program on this machine. It gives 0 if all of its checks hold."""
    sources = [PROGRAM, *tree_sources(tree)]
    library = build_library(sources, folder, [tree / "include"], [*STRICT, "-O0"])
    return ctypes.CDLL(str(library)).released_program()


@pytest.mark.quick
def test_the_program_uses_everything_in_the_released_headers(released_tree):
    headers = "".join(map(code_of, released_tree().glob("include/opaquegen/*.h")))
    names = set(re.findall(r"\b(?:og|OG)_\w+", headers))
    members = set()
    for body in re.findall(r"struct \{(.*?)\}", headers, flags=re.DOTALL):
        members |= {"".join(m) for m in re.findall(r"\(\*(\w+)\)|(\w+)(?:\[\w+\])?;", body)}
    assert {"og_wipe", "OG_OK", "og_bytes"} < names and {"fill", "size", "oprf_seed"} < members

    program = code_of(PROGRAM)
    body = program[program.index("#endif") :]  # without the declarations of the functions' types
    assert names - set(re.findall(r"\w+", body)) == set()
    assert members - set(re.findall(r"\.(\w+)", body)) == {"private_"}


@pytest.mark.parametrize("profile", ["fast", pytest.param("small", marks=pytest.mark.slow)])
def test_it_runs_on_this_machine(tree, tmp_path, profile):
    assert failing_line(tree("portable", profile), tmp_path) == 0


@pytest.mark.parametrize(
    ("target", "profile"),
    [
        ("cortex-m4", "fast"),
        pytest.param("cortex-m4", "small", marks=pytest.mark.slow),
        pytest.param("cortex-m4f", "fast", marks=pytest.mark.slow),
    ],
)
def test_it_runs_on_the_emulator(arm_build, tmp_path, target, profile):
    build = arm_build(target, profile)
    program = build.toolchain.compile([PROGRAM], tmp_path, [build.tree / "include"], STRICT)
    image = build.toolchain.link([*program, *build.objects], tmp_path / "program.elf")
    assert Machine(image).call("released_program").status == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "kept", "broken"),
    [
        ("include/opaquegen/cpace.h", "OG_CPACE_SYMMETRIC = 3", "OG_CPACE_SYMMETRIC = 4"),
        ("include/opaquegen/cpace.h", "    int role;", "    int added;\n    int role;"),
        ("include/opaquegen/opaque.h", "KE3_SIZE 64", "KE3_SIZE 65"),
        ("src/opaque_shared.c", "OPAQUEv1-", "OPAQUEv2-"),
    ],
    ids=["a constant", "a member in the middle", "a size", "the bytes on the wire"],
)
def test_it_notices_a_break(released_tree, tmp_path, file, kept, broken):
    tree = released_tree("portable")
    text = (tree / file).read_text(encoding="utf-8")
    assert kept in text
    (tree / file).write_text(text.replace(kept, broken), encoding="utf-8")
    try:
        assert failing_line(tree, tmp_path) != 0
    except OpaquegenError as error:
        assert "program.c" in str(error)
