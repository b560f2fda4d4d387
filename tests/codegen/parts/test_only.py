"""Trees that hold only some parts."""

import json
import shutil

import pytest

from opaquegen.codegen import Options, generate
from opaquegen.codegen.manifest import read_manifest
from opaquegen.codegen.parts import CHOOSABLE, PARTS
from opaquegen.codegen.tree import tree_files
from opaquegen.errors import UsageError
from opaquegen.hil.toolchain import usual_toolchain


def headers(paths):
    return {path.rpartition("/")[2] for path in paths if path.startswith("include/")}


@pytest.mark.quick
def test_each_part_comes_after_those_that_it_needs():
    names = list(PARTS)
    for position, (name, part) in enumerate(PARTS.items()):
        assert part.name == name
        assert set(part.needs) <= set(names[:position])


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        ("argon2id", {"argon2id.h"}),
        ("x25519", {"x25519.h"}),
        ("opaque, argon2id", {"opaque.h", "argon2id.h", "ristretto255.h"}),
    ],
)
def test_only_the_named_parts_and_their_needs_are_written(opaquegen, only, expected):
    done = opaquegen("generate", "--only", only, "--profile", "small", "--json")
    assert headers(done.json["files"]) == {"common.h", "self_test.h", *expected}
    assert not [path for path in done.json["files"] if "cpace" in path]
    assert ("src/og_field.h" in done.json["files"]) == (only != "argon2id")


@pytest.mark.slow
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m0", "portable"])
@pytest.mark.parametrize("name", CHOOSABLE)
def test_each_part_links_with_nothing_but_its_needs(name, target, tmp_path):
    options = Options(target, "small", only=[name])
    generate(tmp_path / "tree", options)
    assert usual_toolchain(options).build_tree(tmp_path / "tree", tmp_path / "build").is_file()


@pytest.mark.parametrize(("only", "has_proofs"), [("argon2id", False), ("x25519", True)])
def test_verify_covers_the_parts_that_a_tree_has(opaquegen, only, has_proofs):
    opaquegen("generate", "--only", only, "--profile", "small", "--out", "tree")
    document = opaquegen("verify", "tree", "--json").json
    assert document["ok"]
    assert only in document["parts"] and "opaque" not in document["parts"]
    assert bool(document["proofs"]) == has_proofs
    assert document["tested"]["passed"] > 0
    assert f"og_{only}" in [function["name"] for function in document["secrets"]["functions"]]


def test_a_parts_code_is_the_same_as_in_a_whole_tree():
    whole, alone = tree_files(Options()), tree_files(Options(only=["opaque"]))
    for path in (path for path in alone if "opaque_" in path or "point_" in path):
        assert alone[path].partition("\n")[2] == whole[path].partition("\n")[2]


def test_generating_fewer_parts_removes_the_others(tree, tmp_path):
    folder = shutil.copytree(tree("portable"), tmp_path / "tree")
    options = Options("portable", only=["argon2id"])
    written = generate(folder, options)
    on_disk = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert on_disk == {*written, "manifest.json"}
    assert read_manifest(folder).options == options
    assert read_manifest(folder).parts == ("common", "argon2id")


@pytest.mark.quick
def test_the_order_of_the_names_does_not_matter():
    assert Options(only=["opaque", "argon2id", "opaque"]) == Options(only=("argon2id", "opaque"))


@pytest.mark.quick
@pytest.mark.parametrize("only", ["opaqe", "", "opaque,", "exchange"])
def test_an_unknown_part_is_refused(opaquegen, only, tmp_path):
    done = opaquegen("generate", "--only", only)
    assert (done.status, "argon2id, opaque" in done.err) == (2, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.quick
def test_one_string_is_not_a_list_of_parts():
    with pytest.raises(UsageError, match="list of names"):
        Options(only="opaque")


def test_a_tree_from_before_a_part_was_added_opens_and_upgrades(tree, tmp_path):
    folder = shutil.copytree(tree("portable", only=["argon2id"]), tmp_path / "tree")
    path = folder / "manifest.json"
    manifest = json.loads(path.read_text())
    del manifest["options"]["only"]  # as if these had once been all the parts
    path.write_text(json.dumps(manifest))
    assert read_manifest(folder).parts == ("common", "argon2id")
    assert "include/opaquegen/opaque.h" in generate(folder, Options("portable"))


def test_a_header_that_the_manifest_omits_is_refused(tree, tmp_path):
    folder = shutil.copytree(tree("portable", only=["argon2id"]), tmp_path / "tree")
    shutil.copy(tree("portable") / "include/opaquegen/x25519.h", folder / "include/opaquegen")
    with pytest.raises(UsageError, match="leaves out field"):
        read_manifest(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"parts": ["common", "argon2id"]}, "leaves out"),
        ({"parts": [name for name in PARTS if name != "scalar"]}, "leaves out scalar"),
        ({"parts": [*PARTS, "lattice"], "version": "9.0.0"}, "9.0.0 gave it the part 'lattice'"),
        ({"parts": "opaque"}, "list of names"),
        ({"version": 2}, "three numbers"),
    ],
)
def test_a_manifest_cannot_hide_a_part_from_the_checks(tree, tmp_path, change, cause):
    folder = shutil.copytree(tree("portable"), tmp_path / "tree")
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(UsageError, match=cause):
        read_manifest(folder)
