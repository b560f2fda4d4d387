"""`opaquegen bench` on the emulator. tests/hil/test_performance.py runs every section."""

import re
import shutil

import pytest

from support.mutants import assembly_files, edited, write_files


@pytest.fixture
def small_tree(tree):
    return tree(profile="small")


def test_json_says_where_each_figure_came_from(opaquegen, small_tree, machine):
    run = opaquegen("bench", small_tree, "--only", "scalar", "--only", "field", "--json")
    rows = {row["name"]: row for row in run.json["rows"]}
    assert (run.status, run.json["static_ram"]["value"]) == (0, 0)
    assert list(dict.fromkeys(row["section"] for row in rows.values())) == ["field", "scalar"]

    core = machine(profile="small")
    cost = core.call("og_fe_sqr_regs", timed=True).cost
    square = rows["og_fe_sqr_regs"]
    assert square["cycles"] == {"value": cost.cycles, "basis": "modelled"}
    assert square["stack"] == {"value": cost.stack, "basis": "modelled"}
    assert square["flash"]["basis"] == "measured"
    assert square["flash"]["value"] - core.image.sizes["og_fe_sqr_regs"] in (0, 2)


def test_the_table_and_a_breakdown(opaquegen, small_tree):
    run = opaquegen("bench", small_tree, "--only", "x25519", "--breakdown", "og_x25519")
    assert run.status == 0
    assert re.search(r"modelled +modelled +measured", run.out)
    assert re.search(r"og_x25519 +\d{3},\d{3} +[\d,]+ +[\d,]+", run.out)
    assert re.search(r"og_fe_sqr_regs +[\d,]+ +\d\d\.\d%", run.out)
    assert re.search(r"Hot loop.*\n.*\n *\w+\+0x\w+ +[\d,]+ +\d+% +og_x25519", run.out)


def test_a_cortex_m0_tree_s_field_rows_leave_out_the_parts_of_its_products(opaquegen, tree):
    run = opaquegen("bench", tree("cortex-m0", "fast"), "--only", "field", "--json")
    names = [row["name"] for row in run.json["rows"]]
    assert "og_fe_mul" in names
    assert [name for name in names if name.endswith("_regs")] == []


def test_json_has_the_hot_loops(opaquegen, small_tree, machine):
    loops = opaquegen("bench", small_tree, "--only", "argon2id", "--json").json["hot_loops"]
    sizes = [loop["code_size"] for loop in loops if loop["function"] == "og_argon2id_compress"]
    assert 0 < max(sizes) < machine(profile="small").image.sizes["og_argon2id_compress"]
    assert {loop["call"] for loop in loops} == {"og_argon2id_stretch"}


def test_a_tree_that_computes_wrongly_gets_no_figures(opaquegen, small_tree, tmp_path):
    broken = shutil.copytree(small_tree, tmp_path / "broken")
    write_files(broken, edited(assembly_files(broken), "og_fe_mul_regs", "umaal", "umlal", 20))
    run = opaquegen("bench", broken, "--only", "opaque")
    assert (run.status, run.out) == (1, "")
    assert "nothing to measure" in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--only", "rsa"], "unknown section 'rsa'. Choose from: field"),
        (["--board", "host"], "host has no firmware"),
        (["--board", "qemu", "--breakdown", "og_x25519"], "needs the cycle model"),
        (["--compiler", "icc"], "unknown compiler"),
        (["absent"], "is not a generated tree"),
    ],
)
def test_bad_usage_exits_2(arguments, message, opaquegen):
    run = opaquegen("bench", *arguments)
    assert run.status == 2
    assert message in run.err
