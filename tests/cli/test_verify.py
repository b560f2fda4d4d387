"""`opaquegen verify`, run as a user runs it."""

import re
import shutil

import pytest

from support.mutants import (
    assembly_files,
    edited,
    instructions,
    with_harmless_swap,
    with_instructions,
    write_files,
)

ALL_TREES = [
    (target, profile, reduction)
    for target in ("cortex-m4", "cortex-m4f", "portable")
    for profile in ("fast", "small")
    for reduction in ("montgomery", "barrett")
]

UNWIPED = """
#include "og_assembly.h"
FUNCTION og_scalar_mul
    b.w og_scalar_mul_body
END og_scalar_mul
"""


def pytest_generate_tests(metafunc):
    if "choices" in metafunc.fixturenames:
        sample = [("cortex-m4", "fast", "montgomery")]
        trees = ALL_TREES if metafunc.config.getoption("exhaustive") else sample
        metafunc.parametrize("choices", trees, ids="-".join)


@pytest.fixture
def copy(tree, tmp_path):
    return shutil.copytree(tree("cortex-m4", "small"), tmp_path / "a [tree]")


def test_a_generated_tree_passes(opaquegen, tree, choices):
    target, profile, reduction = choices
    done = opaquegen("verify", tree(target, profile, scalar_reduction=reduction), "--json")
    document = done.json
    assert (done.status, document["ok"]) == (0, True)
    proved = {proof["symbol"] for proof in document["proofs"] if proof["proved"]}
    assert ("og_fe_mul_regs" in proved) == (target != "portable")
    assert document["tested"]["passed"] > 100
    assert document["secrets"]["functions"]


def test_harmless_edits_pass_with_zig_alone(opaquegen, copy):
    write_files(copy, with_harmless_swap(assembly_files(copy), "og_fe_mul_regs"))
    done = opaquegen("verify", copy, "--proofs-only", "--compiler", "zig")
    assert done.status == 0
    assert "PASSED, built with zig" in done.out


def test_each_fault_is_named(opaquegen, copy):
    files = edited(assembly_files(copy), "og_fe_sqr_regs", "umaal", "umlal", 20)
    files = with_instructions(files, "og_fe_sub_regs", ["b og_fe_add_regs"])
    hidden = ["#if 0", *instructions(files, "og_fe_reduce_regs"), "#endif", "bx lr"]
    files = with_instructions(files, "og_fe_reduce_regs", hidden)
    files = edited(files, "og_fe_select_regs", "^", ".inst.w 0xf3af8003; ")
    files = edited(files, "og_fe_add", "og_fe_add_regs", "og_fe_sub_regs")
    files["src/extra.S"] = UNWIPED.replace("og_scalar_mul\n", "og_sc_without_contract\n")
    write_files(copy, files)
    done = opaquegen("verify", copy)
    assert done.status == 1
    named = {line.split()[2] for line in done.out.splitlines() if line.startswith("Cannot prove")}
    routines = {f"og_fe_{name}_regs:" for name in ("sqr", "sub", "reduce", "select")}
    assert named == {*routines, "og_fe_add:", "og_sc_without_contract:"}
    assert "were not run" in done.out


@pytest.mark.parametrize(
    ("old", "new"), [("og_fe_sqr_regs\n    @", "og_other\n    @"), ("    umaal ", "    umaaal ")]
)
def test_a_routine_that_is_missing_or_does_not_assemble_is_named(opaquegen, copy, old, new):
    source = copy / "src/og_field_routines.S"
    before, start, rest = source.read_text().partition("FUNCTION og_fe_sqr_regs")
    body = (start + rest).replace(old, new, 1)
    [name] = re.findall(r"^FUNCTION (\w+)", body)
    source.write_text(before + body.replace("END og_fe_sqr_regs", f"END {name}"))
    done = opaquegen("verify", copy)
    assert done.status == 1
    assert "og_fe_sqr_regs" in done.err.partition("error:")[2]


@pytest.fixture
def image(arm_build, tmp_path):
    """A user's image that holds one public function."""
    build = arm_build("cortex-m4", "small")
    return build.toolchain.link(build.objects, tmp_path / "firmware.elf", keep=["og_scalar_mul"])


def test_a_fault_in_c_is_found_by_testing(opaquegen, tree, tmp_path, image):
    copy = shutil.copytree(tree("cortex-m4", "small", only=["ristretto255"]), tmp_path / "tree")
    source = copy / "src/og_point_formulas.c"
    source.write_text(source.read_text().replace("og_fe_add(", "og_fe_sub(", 1))
    done = opaquegen("verify", copy, "--elf", image)
    assert done.status == 1
    assert "failed in case" in done.out
    assert "Tested: the whole library" in done.out
    assert "Cannot prove" not in done.out


def test_a_linked_image_is_checked_alone(opaquegen, image):
    done = opaquegen("verify", "--elf", image, "--json")
    assert (done.status, done.json["proofs"], done.json["tested"]) == (0, [], None)
    assert "og_scalar_mul" in [f["name"] for f in done.json["secrets"]["functions"]]


def test_a_finding_in_a_linked_image_exits_1(opaquegen, arm_build, tmp_path):
    build, source = arm_build("cortex-m4", "small"), tmp_path / "unwiped.S"
    source.write_text(UNWIPED)
    objects = [path for path in build.objects if path.name != "og_entries.S.o"]
    objects += build.toolchain.compile([source], tmp_path, [build.tree / "src"])
    elf = build.toolchain.link(objects, tmp_path / "firmware.elf", keep=["og_scalar_mul"])
    done = opaquegen("verify", "--elf", elf)
    assert done.status == 1
    assert "called as og_scalar_mul" in done.out


def test_bad_input_exits_2(opaquegen, tree, copy, tmp_path):
    (copy / "src/og_field_routines.S").unlink()
    for arguments, cause in [
        ([tmp_path / "nowhere"], "not a generated tree"),
        ([copy], "missing src/og_field_routines.S"),
        (["--elf", copy / "README.md"], "not a whole ELF file"),
        (["--elf", "x", "--proofs-only"], "Drop one"),
        ([tree("portable"), "--proofs-only"], "no assembly"),
        ([tree("cortex-m4", "small"), "--compiler", "tcc"], "unknown compiler"),
    ]:
        done = opaquegen("verify", *arguments)
        assert (done.status, cause in done.err) == (2, True), done.err
