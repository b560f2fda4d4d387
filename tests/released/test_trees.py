"""The folders that release 0.1.0 generated still run, still verify, and can be upgraded."""

import ctypes
import hashlib
import json

import pytest

from opaquegen.reference.field import P
from support.host import build_library
from support.released import RELEASE, assert_has_released_keys, recorded, unpack

FIRST = ("cortex-m4", "fast")
OTHER_ARM_TREES = [("cortex-m4", "small"), ("cortex-m4f", "fast")]
PORTABLE = ("portable", "fast")
SECTIONS = ["field", "hash", "scalar", "group", "opaque", "x25519", "cpace", "aucpace", "argon2id"]


def trees(*others):
    """Runs a test on the default tree, and in the slow tier on `others` too."""
    slow = [pytest.param(*tree, marks=pytest.mark.slow) for tree in others]
    return pytest.mark.parametrize(("target", "profile"), [FIRST, *slow])


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def add_file_that_no_tree_has_now(folder, name):
    """Make it look as if the release had also written `name`, so that an upgrade must remove it."""
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / name).write_bytes(b"int retired;\n")
    manifest["files"][name] = hashlib.sha256(b"int retired;\n").hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_hil_runs_every_operation(opaquegen, released_tree):
    run = opaquegen("hil", released_tree(), "--vectors", RELEASE / "every-operation.json", "--json")
    assert run.status == 0, run.out
    assert not run.json["skipped"]
    assert_has_released_keys(run.json, "hil")


@pytest.mark.slow
def test_hil_passes_with_today_s_cases(opaquegen, released_tree):
    """On the Arm trees, `verify` runs these cases: see `test_verify_passes`."""
    tree = released_tree(*PORTABLE)
    run = opaquegen("hil", tree, "--board", "host", "--count", 0, "--soak", 1, "--json")
    assert run.status == 0, run.out
    cases = recorded("every-operation.json")["cases"]
    operations = {call["operation"] for case in cases for call in case["calls"]}
    assert operations - run.json["operations"].keys() == set()


@pytest.mark.parametrize(
    ("target", "profile", "only"),
    [
        (*FIRST, ["--only", "x25519", "--only", "field"]),
        *(pytest.param(*tree, [], marks=pytest.mark.slow) for tree in (FIRST, PORTABLE)),
        *(pytest.param(*t, ["--only", "field"], marks=pytest.mark.slow) for t in OTHER_ARM_TREES),
    ],
)
def test_bench_gives_figures(opaquegen, released_tree, target, profile, only):
    run = opaquegen("bench", released_tree(target, profile), *only, "--json")
    assert run.status == 0, run.out
    assert all(row["cycles"]["value"] > 0 for row in run.json["rows"])
    sections = only[1::2] or SECTIONS
    assert {row["section"] for row in run.json["rows"]} == set(sections)
    assert_has_released_keys(run.json, "bench")


@pytest.mark.slow
@trees(*OTHER_ARM_TREES, PORTABLE)
def test_verify_passes(opaquegen, released_tree, target, profile):
    run = opaquegen("verify", released_tree(target, profile), "--json")
    assert run.status == 0, run.out
    assert run.json["tested"]["passed"] > 0
    if target != "portable":
        assert_has_released_keys(run.json, "verify")
        proved = {proof["symbol"] for proof in run.json["proofs"] if proof["proved"]}
        assert {"og_fe_mul_regs", "og_fe_sqr_regs", "og_sc_reduce"} <= proved


@trees(*OTHER_ARM_TREES, PORTABLE)
def test_generate_upgrades_a_tree_in_place(opaquegen, released_tree, tree, target, profile):
    folder = released_tree(target, profile)
    add_file_that_no_tree_has_now(folder, "src/retired.c")
    (folder / "src/mine.c").write_bytes(b"int mine;\n")
    run = opaquegen("generate", "--target", target, "--profile", profile, "--out", folder, "--json")
    assert run.status == 0, run.out
    assert contents(folder) == contents(tree(target, profile)) | {"src/mine.c": b"int mine;\n"}
    assert_has_released_keys(run.json, "generate")


def test_an_upgrade_does_not_overwrite_an_edited_file(opaquegen, released_tree):
    folder = released_tree("portable")
    (folder / "src/hmac.c").write_bytes(b"/* edited */\n")
    before = contents(folder)
    run = opaquegen("generate", "--target", "portable", "--out", folder)
    assert (run.status, contents(folder)) == (2, before)
    assert "src/hmac.c" in run.err


def test_an_emitted_formula_is_upgraded_in_place_and_keeps_its_c_interface(opaquegen, tmp_path):
    folder = unpack("safe-ratio", tmp_path)
    add_file_that_no_tree_has_now(folder, "portable/retired.c")
    (folder / "portable/mine.c").write_text(
        '#include "formula.h"\n'
        "void ratio(og_fe *e) { e[2].word[0] = 5; og_safe_ratio(&e[0], &e[1], &e[2], &e[3]); }\n"
    )
    run = opaquegen("analyze", f"{RELEASE}/formula.py:safe_ratio", "--emit", folder, "--json")
    assert run.status == 0, run.out
    assert contents(folder).keys() == {*run.json["files"], "manifest.json", "portable/mine.c"}
    assert (folder / "cortex-m4/formula.S").is_file()
    assert_has_released_keys(run.json, "analyze")

    library = build_library(sorted(folder.glob("portable/*.c")), tmp_path, flags=["-Werror"])
    elements = ctypes.create_string_buffer(bytes(96) + (3).to_bytes(32, "little"))
    ctypes.CDLL(str(library)).ratio(elements)
    results = [int.from_bytes(elements[start : start + 32], "little") % P for start in (0, 32)]
    assert results == [5, 3**2 - 1]
