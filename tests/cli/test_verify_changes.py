"""`opaquegen verify` on an edited tree: what it names, and that no build can dodge a proof."""

import json
import shutil

import pytest

from opaquegen.codegen.manifest import digest
from support.mutants import assembly_files, edited, with_harmless_swap, write_files

ROUTINES = "src/og_field_routines.S"
LAST_FOLD = r"(subs?(\.w)? r0, r0, \w+); "


@pytest.fixture
def copy(tree, tmp_path):
    return shutil.copytree(tree("cortex-m4", "small", only=["x25519"]), tmp_path / "tree")


def append(path, text):
    path.write_text(path.read_text() + text)


def listed(done):
    return {c["path"]: (c["state"], c["coverage"]) for c in done.json["changes"]}


def test_each_file_that_differs_is_named_although_the_manifest_was_made_to_fit(opaquegen, copy):
    write_files(copy, with_harmless_swap(assembly_files(copy), "og_fe_mul_regs"))
    append(copy / "src/og_bytes.c", "#ifdef NDEBUG\nint og_spare;\n#endif\n")
    append(copy / "src/og_entries.S", "@ reviewed\n")
    append(copy / "src/og_assembly.h", "/* reviewed: no #if, .if or __ARM_FP here */\n")
    append(copy / "opaquegen.mk", "# ours\n")
    (copy / "src/mine.S").write_text("#ifdef __ARM_FP\n.text\nnop\n#endif\n")
    (copy / "src/other.s").write_text("")
    (copy / "src/.DS_Store").write_text("")
    (copy / "README.md").unlink()
    header = copy / "src/og_bytes.h"
    header.write_bytes(header.read_bytes().replace(b"\n", b"\r\n"))
    manifest = json.loads((copy / "manifest.json").read_text())
    present = [path for path in manifest["files"] if (copy / path).exists()]
    manifest["files"] = {path: digest((copy / path).read_bytes()) for path in present}
    (copy / "manifest.json").write_text(json.dumps(manifest))

    done = opaquegen("verify", copy, "--json")
    assert done.status == 0
    assert listed(done) == {
        ROUTINES: ("edited", "proved"),
        "src/og_assembly.h": ("edited", "partly proved"),
        "src/og_bytes.c": ("edited", "only tested"),
        "src/og_entries.S": ("edited", "only tested"),
        "opaquegen.mk": ("edited", "not checked"),
        "src/mine.S": ("added", "only tested"),
        "src/other.s": ("added", "not checked"),
        "README.md": ("missing", "not checked"),
    }
    assert any("`#ifdef NDEBUG`" in change["detail"] for change in done.json["changes"])
    for stage in ("Building", "Proving", "Testing", "Following secrets"):
        assert stage in done.err  # which is no terminal


def test_proofs_alone_do_not_call_edited_c_tested(opaquegen, copy):
    append(copy / "src/og_bytes.c", "\n")
    done = opaquegen("verify", copy, "--proofs-only")
    assert done.status == 0
    assert "src/og_bytes.c: edited, not checked" in done.out
    assert "the proofs alone" in done.out


@pytest.mark.slow
def test_an_earlier_releases_tree_is_compared_with_its_manifest(opaquegen, released_tree):
    folder = released_tree("cortex-m4", "small")
    append(folder / "src/hmac.c", "\n")
    done = opaquegen("verify", folder, "--proofs-only", "--json")
    assert listed(done) == {"src/hmac.c": ("edited", "not checked")}
    assert done.json["conditionals"] == []


def test_a_fold_that_a_hard_float_build_would_lose_is_not_proved(opaquegen, copy):
    hidden = r"#ifndef __ARM_PCS_VFP; \1; #endif; "
    write_files(copy, edited(assembly_files(copy), "og_fe_sub_regs", LAST_FOLD, hidden, which=-1))
    done = opaquegen("verify", copy)
    assert done.status == 1
    assert "Cannot prove og_fe_sub_regs" in done.out
    assert ", in og_fe_sub_regs) is a conditional" in done.out
    assert f"{ROUTINES}: edited, not checked" in done.out


def test_a_conditional_in_assembly_that_is_only_tested_fails_too(opaquegen, copy):
    append(copy / "src/og_entries.S", ".ifdef FAST\nnop\n.endif\n")
    done = opaquegen("verify", copy, "--proofs-only", "--json")
    assert (done.status, [c["path"] for c in done.json["conditionals"]]) == (
        1,
        ["src/og_entries.S"],
    )


def test_a_routine_that_another_file_could_replace_is_not_proved(opaquegen, copy):
    source = copy / ROUTINES
    source.write_text(source.read_text() + ".weak og_fe_sub_regs\n")
    done = opaquegen("verify", copy, "--proofs-only")
    assert (done.status, "Cannot prove og_fe_sub_regs: it is weak" in done.out) == (1, True)
