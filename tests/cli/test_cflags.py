"""`--cflags`, and a compiler named by its path, in `hil`, `bench` and `verify`."""

import re
import shutil

import pytest

from opaquegen.codegen import Options
from opaquegen.errors import UsageError
from opaquegen.hil.launch import Setup, emulate, greet
from opaquegen.hil.toolchain import usual_toolchain
from support.boards import EMULATOR
from support.relinking import replace_once
from support.tools import needs

COMMANDS = {
    "hil": ["hil", "--count", "0"],
    "bench": ["bench", "--only", "x25519"],
    "verify": ["verify"],
}
# What STM32CubeIDE passes, and warnings as errors.
CUBE = (
    "-mcpu=cortex-m4 -std=gnu11 -g3 -DUSE_HAL_DRIVER -Os -ffunction-sections -Wall -Werror "
    "-fstack-usage --specs=nano.specs -mfpu=fpv4-sp-d16 -mfloat-abi=hard -mthumb"
)


@pytest.fixture
def small_tree(tree):
    return tree("cortex-m4", "small", only=("x25519",))


def logging_compiler(folder, program):
    """A compiler at an awkward path, which notes each command line in `log` beside it."""
    needs(program)
    path = folder / "my tools" / "cc"
    path.parent.mkdir()
    real = shutil.which(program)
    path.write_text(f'#!/bin/sh\necho "$*" >> "{path.parent}/log"\nexec {real} "$@"\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("command", "program", "flags"),
    [
        ("hil", "arm-none-eabi-gcc", CUBE),
        ("bench", "clang", "-Oz -Werror -std=c99"),
        pytest.param("verify", "arm-none-eabi-gcc", CUBE, marks=pytest.mark.slow),
        pytest.param("hil", "clang", "-flto", marks=pytest.mark.slow),
        pytest.param("bench", "arm-none-eabi-gcc", "-flto", marks=pytest.mark.slow),
        pytest.param("verify", "arm-none-eabi-gcc", "-flto", marks=pytest.mark.slow),
    ],
)
def test_every_file_is_built_that_way_and_the_report_says_so(
    opaquegen, small_tree, tmp_path, command, program, flags
):
    compiler = logging_compiler(tmp_path, program)
    options = ["--compiler", "my tools/cc", "--cflags", flags, "--cflags='-DNAME=a b'", "--json"]
    run = opaquegen(*COMMANDS[command], small_tree, *options)
    assert run.status == 0, run.out + run.err
    assert run.json["cflags"] == [*flags.split(), "-DNAME=a b"]
    stated = run.json["toolchain" if command == "bench" else "compiler"]
    assert f"at '{compiler}' " in stated
    assert f"{flags} '-DNAME=a b'" in stated
    builds = [line for line in (compiler.parent / "log").read_text().split("\n") if " -o " in line]
    assert any("og_x25519.c" in line for line in builds)
    assert all(f"{flags} -DNAME=a b" in line for line in builds)


@pytest.mark.slow
def test_link_time_optimisation_leaves_bench_its_private_functions(opaquegen, tree):
    portable = tree("portable", "small", only=("x25519",))
    run = opaquegen("bench", portable, "--only", "field", "--cflags=-flto", "--json")
    flash = {row["name"]: row["flash"]["value"] for row in run.json["rows"]}
    assert flash["og_fe_mul"] < flash["og_fe_invert"]


def test_a_flag_that_breaks_the_code_fails_the_run(opaquegen, small_tree, tmp_path):
    broken = shutil.copytree(small_tree, tmp_path / "tree")
    source = broken / "src/og_x25519.c"
    source.write_text(replace_once(source.read_text(), "og_montgomery_base_point", "BASE"))
    for base, status, verdict in [
        ("og_montgomery_base_point", 0, "PASSED"),
        ("scalar", 1, "FAILED"),
    ]:
        run = opaquegen("hil", broken, "--count", "0", f"--cflags=-DBASE={base}")
        assert run.status == status
        assert re.search(f"{verdict} on emulator .* -Os -DBASE={base}, soft float", run.out)


def test_firmware_that_was_built_with_other_flags_is_stale(small_tree, tmp_path):
    there, wanted = (Setup(cflags=(f,)).build(small_tree, tmp_path / f) for f in ("-O1", "-Os"))
    with pytest.raises(UsageError, match="stale firmware"):
        greet(emulate(there, EMULATOR), wanted, EMULATOR)


@pytest.mark.quick
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--cflags", "-DA='b"], "no closing quotation"),
        (["--cflags", "-o x"], "chooses the output"),
        (["--cflags", "@flags.txt"], "hide flags from the report"),
        (["--cflags=-O3", "-O", "s"], "-O says s, and --cflags says -O3"),
        (["--cflags=-mcpu=cortex-a9"], "cortex-a9"),
        (["--cflags=-fno-such-flag"], "could not use --cflags"),
        (["--compiler", "/no/such/gcc"], "there is no such program"),
        (["--compiler", "true"], "neither Clang nor a GCC for 32-bit Arm"),
    ],
)
def test_bad_usage(opaquegen, small_tree, command, options, complaint):
    run = opaquegen(*COMMANDS[command], small_tree, *options)
    assert run.status == 2
    assert complaint in " ".join(run.err.split())


@pytest.mark.quick
def test_flags_that_the_runner_must_know_of_are_understood():
    flags = ["-O3", "-flto=auto", "-mfloat-abi=softfp", "-O"]
    toolchain = usual_toolchain(Options(), cflags=flags)
    assert (toolchain.level, toolchain.lto, toolchain.core.hard_float) == ("1", True, True)
    assert toolchain.description.endswith("softfp float")
    assert not usual_toolchain(Options(), cflags=["-flto", "-fno-lto"]).lto


def test_a_tree_that_needs_the_fpu_keeps_it(opaquegen, tree):
    run = opaquegen("hil", tree("cortex-m4f"), "--cflags=-mfloat-abi=soft")
    assert (run.status, "uses the floating-point unit" in run.err) == (2, True)
