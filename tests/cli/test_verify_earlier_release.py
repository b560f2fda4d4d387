"""`opaquegen verify` on a tree whose assembly today's contracts no longer describe."""

import json

import pytest

from opaquegen import __version__
from opaquegen.codegen.manifest import digest
from opaquegen.hil.verify.earlier_releases import DIFFERENCES_FROM, Differences
from support.mutants import assembly_files, edited, write_files

ROUTINE = "og_fe_sub_regs"


def as_written_by(folder, version):
    """Make the manifest say that this version wrote the files as they now are."""
    path = folder / "manifest.json"
    manifest = json.loads(path.read_text())
    files = {name: digest((folder / name).read_bytes()) for name in manifest["files"]}
    path.write_text(json.dumps(manifest | {"version": version, "files": files}))


@pytest.fixture
def unprovable(opaquegen, tmp_path, monkeypatch):
    """A correct tree with one routine that cannot be proved, and that "0.0.1" is excused for."""
    monkeypatch.setitem(DIFFERENCES_FROM, "0.0.1", Differences(changed=frozenset([ROUTINE])))
    opaquegen("generate", "--only", "x25519", "--profile", "small", "--out", "tree")
    folder = tmp_path / "tree"
    write_files(folder, edited(assembly_files(folder), ROUTINE, "^", "rbit r9, r9; "))
    return folder


def test_what_has_no_contract_is_listed_as_tested(opaquegen, unprovable):
    as_written_by(unprovable, "0.0.1")
    done = opaquegen("verify", unprovable)
    text = " ".join(done.out.split())
    assert done.status == 0
    # og_fe_sub calls the routine, so it cannot count as proved either.
    listed = text.partition("tested, not proved: ")[2].partition(".")[0].split(", ")
    assert {ROUTINE, "og_fe_sub"} <= set(listed)
    assert "og_fe_mul_regs" not in listed
    assert "Regenerating the tree with `opaquegen generate" in text


def test_proofs_alone_do_not_claim_a_test(opaquegen, unprovable):
    as_written_by(unprovable, "0.0.1")
    done = opaquegen("verify", unprovable, "--proofs-only")
    assert done.status == 0  # as it was under the release that wrote the tree
    assert "neither proved nor tested" in " ".join(done.out.split())


@pytest.mark.parametrize("version", [__version__, "0.1.0", "9.0.0"])
def test_other_releases_have_no_such_excuse(opaquegen, unprovable, version):
    as_written_by(unprovable, version)
    done = opaquegen("verify", unprovable)
    assert (done.status, f"Cannot prove {ROUTINE}" in done.out) == (1, True)


def test_an_added_file_ends_the_excuse(opaquegen, unprovable):
    as_written_by(unprovable, "0.0.1")
    (unprovable / "src/extra.S").write_text("")
    assert f"Cannot prove {ROUTINE}" in opaquegen("verify", unprovable).out


def test_the_excuse_does_not_cover_other_routines(opaquegen, unprovable):
    other = "og_fe_sqr_regs"
    write_files(unprovable, edited(assembly_files(unprovable), other, "umaal", "umlal", 20))
    as_written_by(unprovable, "0.0.1")
    done = opaquegen("verify", unprovable)
    assert (done.status, f"Cannot prove {other}" in done.out) == (1, True)


def test_an_edit_to_an_earlier_releases_tree_fails(opaquegen, released_tree):
    folder = released_tree("cortex-m4", "small")
    write_files(folder, edited(assembly_files(folder), ROUTINE, "sbcs", "subs", 3))
    done = opaquegen("verify", folder, "--proofs-only")
    assert (done.status, f"Cannot prove {ROUTINE}" in done.out) == (1, True)
