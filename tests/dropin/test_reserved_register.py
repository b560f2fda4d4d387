"""A tree that was generated with `--reserve r9` leaves that register to the firmware."""

import json
import re

import pytest

from opaquegen.codegen import Options
from opaquegen.codegen.manifest import read_manifest
from opaquegen.codegen.options import PROFILES
from opaquegen.errors import UsageError
from opaquegen.hil.cores import core_of
from opaquegen.hil.toolchain import usual_toolchain
from support.builds import toolchain_or_skip
from support.exchanges import SCRIPTS, honest
from support.firmware_builds import run
from support.tools import needs


def instructions_with_r9(objects):
    needs("arm-none-eabi-objdump")
    listing = run("arm-none-eabi-objdump", "-d", "-Mreg-names-std", *objects)
    return re.findall(r"\t.*\br9\b.*", listing)  # objdump writes out each register of a list


def test_an_ordinary_tree_s_assembly_does_use_it(arm_build):
    assert instructions_with_r9(path for path in arm_build().objects if ".S" in path.suffixes)


@pytest.mark.slow
@pytest.mark.parametrize("profile", PROFILES)
def test_no_function_uses_it_and_a_login_is_at_most_5_percent_slower(
    arm_build, device, assembly_target, profile
):
    assert instructions_with_r9(arm_build(assembly_target, profile, reserve="r9").objects) == []

    def cycles(**choices):
        steps = honest(SCRIPTS["opaque"], device(assembly_target, profile, cycles=True, **choices))
        return [
            sum(step.result.cycles for step in steps if f"{side}_login" in step.call.operation)
            for side in ("client", "server")
        ]

    for reserved, usual in zip(cycles(reserve="r9"), cycles(), strict=True):
        assert reserved <= 1.05 * usual


def test_every_way_to_build_it_reserves_the_register_in_the_c_too(tree, tmp_path):
    needs("cmake", "make", "arm-none-eabi-gcc")
    folder = tree("portable", reserve="r9", only=["x25519"])
    show = "--eval=all: ; @echo $(OPAQUEGEN_CPPFLAGS)"
    assert "-ffixed-r9" in run("make", "-f", folder / "opaquegen.mk", show, "all").split()
    assert "-ffixed-r9" in usual_toolchain(read_manifest(folder).options).flags
    settings = {
        "SYSTEM_NAME": "Generic",
        "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "C_COMPILER": "arm-none-eabi-gcc",
        "C_FLAGS": "-mcpu=cortex-m4 -mthumb -O1",
    }
    run("cmake", "-S", folder, "-B", tmp_path, *(f"-DCMAKE_{k}={v}" for k, v in settings.items()))
    run("cmake", "--build", tmp_path)
    assert instructions_with_r9([tmp_path / "libopaquegen.a"]) == []


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["clang", "zig"])
def test_the_other_compilers_leave_it_alone_too(tree, compiler, tmp_path):
    folder = tree("portable", reserve="r9", only=["x25519"])
    toolchain = toolchain_or_skip(compiler, flags=["-ffixed-r9"])
    assert instructions_with_r9(toolchain.compile_tree(folder, tmp_path)) == []


@pytest.mark.slow
def test_it_links_with_c_that_clang_built_to_find_its_data_through_r9(
    tree, assembly_target, tmp_path
):
    needs("arm-none-eabi-ld")
    core = core_of(Options(assembly_target))
    toolchain = toolchain_or_skip("clang", core=core, flags=["-fropi", "-frwpi"])

    def link(**choices):
        folder = tree(assembly_target, only=["argon2id"], **choices)
        objects = toolchain.compile_tree(folder, tmp_path)
        run("arm-none-eabi-ld", "--fatal-warnings", "-r", *objects, "-o", tmp_path / "joined.o")

    link(reserve="r9")
    with pytest.raises(UsageError, match="conflicting use of R9"):
        link()


def test_the_manifest_names_it_only_when_it_was_given(opaquegen, tree, tmp_path):
    opaquegen("generate", "--out", tmp_path, "--only", "x25519", "--reserve", "r9")
    assert read_manifest(tmp_path).options == Options(only=["x25519"], reserve="r9")
    assert "--reserve r9" in (tmp_path / "README.md").read_text()
    assert "reserve" not in json.loads((tree() / "manifest.json").read_text())["options"]


@pytest.mark.quick
@pytest.mark.parametrize("register", ["r8", "", 9, ["r9"], False])
def test_no_other_register_can_be_reserved(register):
    with pytest.raises(UsageError, match="Choose one of: r9"):
        Options(reserve=register)
