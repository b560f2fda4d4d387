"""`--board external` on two QEMU machines that opaquegen has no driver for."""

import re
import shutil
import time
from xml.etree import ElementTree

import pytest

from opaquegen.codegen import emit
from opaquegen.hil import device, open_device
from opaquegen.hil.families import FAMILIES
from opaquegen.hil.kit.case import Origin
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.runner.report import Report
from opaquegen.hil.suites import SUITES
from support.tools import shared_vector_file
from support.user_formulas import windows

M0, M4 = "microbit", "mps2-an386"
each_machine = pytest.mark.parametrize("machine", [M0, M4])


def with_one_change(tree, folder, pattern, replacement):
    """A copy of `tree` in which the first instruction that matches is replaced."""
    copy = shutil.copytree(tree, folder / "changed")
    routines = copy / "src/og_field_routines.S"
    text, changes = re.subn(pattern, replacement, routines.read_text(), count=1, flags=re.M)
    assert changes == 1
    routines.write_text(text)
    return copy


@pytest.mark.quick
def test_no_family_drives_these_machines():
    assert {M0, M4}.isdisjoint(family.qemu.name for family in FAMILIES if family.qemu)


@pytest.mark.slow
@each_machine
def test_a_good_tree_passes(opaquegen, users_board, small_tree, machine):
    with users_board(machine, small_tree(machine)) as board:
        run = opaquegen("hil", small_tree(machine), *board, "--count", 1)
    assert run.status == 0, run
    assert "PASSED on external" in run.out
    assert "No cycles are shown: the firmware's og_hil_port has no `cycles`" in run.out


@pytest.mark.slow
@each_machine
def test_a_wrong_instruction_fails_and_is_replayed(
    opaquegen, users_board, small_tree, machine, tmp_path
):
    good = small_tree(machine)
    wrong = with_one_change(good, tmp_path, r"^(\s+)adcs\b", r"\1adds")
    with users_board(machine, wrong) as board:
        run = opaquegen("hil", wrong, *board, "--count", 1, "--junit", "report.xml", "--json")
    assert (run.status, run.json["failures"][0]["reason"]) == (1, "the results differ")
    assert ElementTree.parse("report.xml").findall("*/testcase/failure")
    for tree, status in ((wrong, 1), (good, 0)):
        with users_board(machine, tree) as board:
            replay = opaquegen("hil", tree, *board, "--vectors", run.json["failure_file"])
        assert replay.status == status


@pytest.mark.slow
def test_a_whole_tree_gives_the_known_answers_in_4_kib(users_board, tree):
    whole = tree("cortex-m0", "small")
    cases = [case for case in SUITES.cases(seed=0, count=0) if case.origin is Origin.KNOWN]
    with (
        users_board(M0, whole) as (*_, url),
        open_device(whole, "external", port=url) as connection,
    ):
        report = run_cases(connection, cases, Report(seed=0))
    assert [failure.describe() for failure in report.failures] == []
    assert {"opaque_client_login_finish", "opaque_server_login_finish"} <= set(report.tallies)
    assert "argon2id" in report.never_fitted


@pytest.mark.slow
def test_the_soak_test_has_its_usual_digest(opaquegen, users_board, tree, host_device):
    whole = tree("cortex-m0", "small")
    with users_board(M0, whole) as board:
        run = opaquegen("hil", whole, *board, "--soak", 2, "--seed", 7, "--json")
    host = host_device()
    chain = host.call("soak_rounds", chain=host.call("soak_start", seed=b"7")["out"], count=2)
    assert run.json["soak_digest"] == host.call("soak_finish", chain=chain["out"])["digest"].hex()


@pytest.mark.slow
def test_the_published_vectors_fit_in_4_kib(opaquegen, users_board, tree):
    vectors = shared_vector_file("opaque_rfc9807.json")
    with users_board(M4, tree()) as board:
        run = opaquegen("hil", tree(), *board, "--vectors", vectors, "--json")
    assert (run.status, run.json["failed"]) == (0, 0)
    assert "opaque_client_login_finish" in run.json["operations"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("on_fault", "reason"), [("", "fell silent: its code faulted"), ("RESET_CHIP()", "faults")]
)
def test_a_fault_is_reported_within_the_deadline(
    opaquegen, users_board, small_tree, tmp_path, monkeypatch, on_fault, reason
):
    monkeypatch.setattr(device, "CALL_PATIENCE", 4.0)
    faulty = with_one_change(small_tree(M4), tmp_path, r"^(\s+)umaal\b.*", r"\1udf.w #0")
    with users_board(M4, faulty, ON_FAULT=on_fault) as board:
        started = time.monotonic()
        run = opaquegen("hil", faulty, *board, "--json")
    assert time.monotonic() - started < 30
    assert run.status == 1
    assert reason in run.json["failures"][0]["reason"]


def test_firmware_of_another_tree_is_refused(opaquegen, users_board, small_tree, tmp_path):
    edited = with_one_change(small_tree(M0), tmp_path, r"^(\s+)adcs\b", r"\1adds")
    with users_board(M0, small_tree(M0)) as board:
        run = opaquegen("hil", edited, *board)
    assert run.status == 2
    assert re.search("(?s)stale firmware.*--save-harness.*rebuild", run.err)


def test_a_harness_of_another_release_is_refused(opaquegen, users_board, small_tree, monkeypatch):
    with users_board(M0, small_tree(M0)) as board:
        monkeypatch.setattr(device, "__version__", "9.0.0")
        run = opaquegen("hil", small_tree(M0), *board)
    assert run.status == 2
    assert re.search(r"(?s)another release.*this is 9\.0\.0.*--save-harness", run.err)


@pytest.fixture
def bench(opaquegen, users_board, small_tree):
    def run(machine, *options, **macros):
        with users_board(machine, small_tree(machine), **macros) as board:
            return opaquegen("bench", small_tree(machine), *board, *options)

    return run


def cycles_of_x25519(run):
    assert run.status == 0, run
    [row] = [row for row in run.json["rows"] if row["name"] == "og_x25519"]
    return row["cycles"]["value"]


@pytest.mark.slow
def test_a_counter_that_wraps_in_the_call_gives_the_same_figure(bench):
    plain, wrapping = (
        cycles_of_x25519(bench(M4, "--only", "x25519", "--json", CYCLES=counter))
        for counter in ("timer_ticks()", "timer_ticks_about_to_wrap()")
    )
    assert 100_000 < plain == pytest.approx(wrapping, abs=10)


def test_the_manuals_systick_counts_through_many_wraps(bench, opaquegen, small_tree):
    """QEMU counts instructions, and on an M0 the average one takes between one and two cycles."""
    only = ["--only", "x25519", "--json"]
    counted = cycles_of_x25519(bench(M0, *only, CYCLES="systick_cycles(0)"))
    modelled = cycles_of_x25519(opaquegen("bench", small_tree(M0), *only))
    assert modelled / 2 < counted < modelled


def test_bench_says_what_it_cannot_measure(bench):
    run = bench(M0, "--only", "field", CYCLES="systick_cycles(0)")
    assert (run.status, "og_fe_mul" in run.out) == (0, True)
    assert "Not measured: stack, flash and static RAM" in run.out


@pytest.mark.parametrize(
    ("macros", "complaint"),
    [
        ({}, "has no `cycles` function"),
        ({"CYCLES": "7"}, "is stuck"),
        ({"CYCLES": "SYST_CVR"}, "must count up"),
        ({"CYCLES": "~SYST_CVR"}, "went back"),
        ({"CYCLES": "(systick_cycles(0) & 0xFFFFFF)"}, "all 32 bits"),
    ],
    ids=["none", "stuck", "counts down", "short period", "24 bits"],
)
def test_a_counter_that_would_mislead_is_refused(bench, macros, complaint):
    run = bench(M0, **macros)
    assert (run.status, complaint in run.err) == (2, True), run


@pytest.mark.slow
def test_emitted_formulas_in_a_users_firmware(opaquegen, users_board, tmp_path):
    emit(tmp_path / "code", [windows], modulus="2^127-1", targets=["cortex-m0"])
    folder = tmp_path / "code/cortex-m0"
    with users_board(M0, folder) as board:
        run = opaquegen("hil", folder, *board, "--count", 1, "--json")
    assert (run.status, run.json["covered"]) == (0, ["field", "formulas"]), run
    with users_board(M0, folder, CYCLES="systick_cycles(0)") as board:
        run = opaquegen("bench", folder, *board, "--json")
    assert run.status == 0, run
    assert {"fe_mul", "windows", "fe_from_bytes"} <= {row["name"] for row in run.json["rows"]}
