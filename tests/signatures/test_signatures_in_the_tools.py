"""What `analyze`, `verify` and `hil` say of the verifiers, and what a program links for them."""

import shutil
from dataclasses import replace

import pytest

from opaquegen.codegen.analysis.transforms import analyze_transforms
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.runner.report import Report
from opaquegen.hil.suites.signature import SUITE
from opaquegen.hil.verify.secrets import check_image
from support.boards import EMULATOR
from support.mutants import assembly_files, edited, write_files

ONLY = {"only": ("signature",)}


@pytest.mark.quick
def test_the_analysis_gives_each_reduction_its_reason():
    found = {analysis.name: analysis for analysis in analyze_transforms()}
    forward, inverse = found["ml_dsa_ntt"], found["ml_dsa_inverse_ntt"]
    assert [len(each.reductions) for each in forward.passes] == [0, 0, 0, 4]
    assert "may not exceed 8,388,607" in forward.passes[-1].reductions[0]
    assert 0 < inverse.reductions < inverse.reductions_if_eager / 10
    assert all(max(each.output_bounds) < 2**31 for each in inverse.passes)


def test_verify_proves_the_transforms_and_finds_an_edit(opaquegen, tree, tmp_path):
    copy = shutil.copytree(tree(**ONLY), tmp_path / "tree")
    write_files(
        copy, edited(assembly_files(copy), "og_ml_dsa_ntt", r"sub (r\d+, r\d+, r)", r"add \1")
    )
    run = opaquegen("verify", copy, "--proofs-only", "--json")
    proved = {proof["symbol"]: proof["proved"] for proof in run.json["proofs"]}
    assert (run.status, proved) == (1, {"og_ml_dsa_ntt": False, "og_ml_dsa_inverse_ntt": True})


@pytest.mark.slow
def test_a_reserved_register_is_checked_though_they_are_never_followed(arm_build):
    findings = check_image(arm_build(**ONLY).elf, reserve="r9").findings
    assert {"og_ml_dsa_ntt", "og_keccak_permute"} <= {finding.function for finding in findings}
    assert check_image(arm_build(reserve="r9", **ONLY).elf).findings == []


@pytest.mark.slow
def test_a_board_with_too_little_stack_skips_ml_dsa_and_runs_slh_dsa(device):
    small = device(board=replace(EMULATOR, ram_kib=16), **ONLY)
    cases = [
        replace(case, built_in=True) for case in SUITE.fixed_cases() if "edge len" in case.name
    ]
    report = run_cases(small, cases, Report(0))
    assert not report.failed and report.passed > 0
    assert list(report.skipped) == ["too large for this device's RAM, in ml_dsa_44_verify"]


def test_each_scheme_links_nothing_of_the_other_and_a_login_nothing_of_either(bench_library):
    def linked(function):
        return " ".join(bench_library().footprint([function]).symbols)

    assert "sha256" not in linked("og_ml_dsa_65_verify")
    assert "keccak" not in linked("og_slh_dsa_sha2_128f_verify")
    login = linked("og_opaque_client_login_finish")
    assert not [word for word in ("sha256", "_dsa_", "og_source") if word in login]
