"""`opaquegen generate` and `opaquegen analyze`, run as a user runs them."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from opaquegen.codegen import analyze_library
from support.tools import ROOT

FORMULAS = """
from opaquegen.codegen import force
print("a stray print")

def sign_of_product(a, b):
    product = a * b
    return product.negate_if(product.is_negative())

def branching(a):
    if a.is_zero():
        return a + 1
    return a

def unsafe(a, b):
    return force("sub_tight", a - b)
"""


def opaquegen(*arguments, cwd, **environment):
    command = [sys.executable, "-m", "opaquegen", *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )


def assert_error(done, message):
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m0", "portable"])
def test_the_committed_tree_is_what_every_run_generates(target, tmp_path, tree):
    done = opaquegen("generate", "--target", target, "--json", cwd=tmp_path, PYTHONHASHSEED="7")
    written = contents(tmp_path / "out" / target)
    assert {*json.loads(done.stdout)["files"], "manifest.json"} == set(written)
    assert written == contents(tree(target))
    assert written == contents(ROOT / "out" / target), f"run: opaquegen generate --target {target}"


def test_changing_a_formula_of_the_oracle_changes_the_generated_code(tmp_path, tree):
    package = shutil.copytree(ROOT / "cli", tmp_path / "opaquegen")
    for name in ("codegen", "reference", "templates"):
        shutil.copytree(ROOT / name, package / name)
    edwards = package / "reference/edwards.py"
    source = edwards.read_text()
    edwards.write_text(source.replace("h - (p.x + p.y).square()", "-(p.x * (p.y + p.y))"))
    assert edwards.read_text() != source

    assert opaquegen("generate", cwd=tmp_path).returncode == 0
    changed, usual = contents(tmp_path / "out/cortex-m4"), contents(tree())
    assert {path for path in usual if changed[path] != usual[path]} >= {"src/og_point_formulas.S"}
    assert "e = -x * (y + y)" in changed["src/og_point_formulas.S"]
    assert changed["src/og_base_table.h"] == usual["src/og_base_table.h"]


def test_an_unknown_target_writes_nothing(tmp_path):
    done = opaquegen("generate", "--target", "[bold]avr", "--json", cwd=tmp_path)
    assert_error(done, "unknown target '[bold]avr'. Choose one of: cortex-m4")
    assert json.loads(done.stdout)["ok"] is False
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("folder", "message"), [(".", "did not write"), ("notes.txt/tree", "cannot write to")]
)
def test_a_foreign_or_unwritable_folder_is_left_alone(folder, message, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert_error(opaquegen("generate", "--out", folder, cwd=tmp_path), message)
    assert contents(tmp_path) == {"notes.txt": "mine"}


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "mine.py").write_text(FORMULAS, "utf-8-sig", newline="\r\n")
    (tmp_path / "broken.py").write_text("\ndef f(:\n")
    return tmp_path


def test_analyze_shows_bounds_reductions_and_witnesses(workspace):
    done = opaquegen("analyze", "mine.py:sign_of_product", "--emit", "code", cwd=workspace)
    assert done.returncode == 0
    for expected in ("product = a * b", "tight", "mine.py:6: product is reduced", "Witness"):
        assert expected in done.stdout
    assert {"portable/formula.c", "cortex-m4/formula.S"} <= set(contents(workspace / "code"))


def test_analyze_prints_one_json_document(workspace):
    arguments = "mine.py:sign_of_product", "--modulus", "2^127 - 1", "--json"
    [formula] = json.loads(opaquegen("analyze", *arguments, cwd=workspace).stdout)["formulas"]
    assert [row["routine"] for row in formula["values"]][2:4] == ["mul", "reduce_tight"]
    witness = formula["reductions"][0]["witness"]
    assert witness["right"] != witness["wrong"]
    assert formula["modelled_cycles_saved"] > 0


def test_analyze_shows_bounds_and_headroom_as_text_and_as_json(tmp_path):
    (tmp_path / "f.py").write_text("def f(a, b):\n    return a * b + a.square()\n")
    command = "analyze", "f.py:f", "--modulus", "2^251-9", "--folding", "2p"
    text = " ".join(opaquegen(*command, cwd=tmp_path).stdout.split())
    assert "Tight is below 2^251 + 2^233, and loose is below 2^256." in text
    assert "add_lazy loose < 4.01p 2.99 2.01p + 2.01p fits" in text

    document = json.loads(opaquegen(*command, "--json", cwd=tmp_path).stdout)
    [formula] = document["formulas"]
    assert (document["folding"], formula["modulus"]) == ("2p", hex(2**251 - 9))
    assert formula["limits"]["loose"] == hex(2**256)
    *_, square, total = formula["values"]
    greatest = 2 * (int(square["limit"], 16) - 1)
    assert (total["limit"], total["unreduced"]) == (hex(greatest + 1), ["0x0", hex(greatest)])
    assert total["headroom"] == pytest.approx(3, abs=0.001)
    assert total["bound_reason"] == "2.01p + 2.01p fits, so it is not folded"


def test_analyze_covers_the_library_in_the_thesis_placement(tmp_path):
    done = opaquegen("analyze", "--folding", "2p", "--json", cwd=tmp_path)
    formulas = {formula["name"]: formula for formula in json.loads(done.stdout)["formulas"]}
    doubling = [row["routine"] for row in formulas["og_point_double"]["values"]]
    assert "sqr_2p" in doubling
    as_a_placement = analyze_library(placement="2p")["og_point_double"]
    assert doubling == [row.routine for row in as_a_placement.values]
    assert {"og_point_double", "og_comb_add", "og_ladder_step"} <= set(formulas)
    for name in ("og_point_from_field", "og_point_to_field"):
        assert [bool(r["witness"]) for r in formulas[name]["reductions"]] == [True] * 5
    transforms = {each["name"]: each for each in json.loads(done.stdout)["transforms"]}
    assert transforms["ml_dsa_inverse_ntt"]["passes"][2]["reductions"][0].startswith("Reduce x0")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine.py:branching"], "mine.py:10: the formula branches"),
        (["mine.py:unsafe"], "mine.py:15: cannot use fe_sub_tight"),
        (["mine.py:absent"], "It defines: sign_of_product, branching, unsafe"),
        (["absent.py:f"], "cannot read absent.py"),
        (["broken.py:f"], "broken.py:2: "),
        (["mine.py"], "Write FILE.py:FUNCTION"),
        (["mine.py:sign_of_product", "--modulus", "p257"], "cannot read the modulus"),
        ([], "are for your own FILE.py:FUNCTION"),
    ],
)
def test_analyze_explains_mistakes_and_writes_nothing(arguments, message, workspace):
    assert_error(opaquegen("analyze", *arguments, "--emit", "code", cwd=workspace), message)
    assert not (workspace / "code").exists()
