"""`opaquegen hil`, as a user runs it. tests/docs/test_readme.py makes a whole run that passes."""

import json
import re
import shutil
from functools import partial
from xml.etree import ElementTree

import pytest

from opaquegen.hil import toolchain
from opaquegen.hil.launch import Setup
from support import cfrg, mutants
from support.tools import needs


@pytest.fixture
def hil(opaquegen):
    return partial(opaquegen, "hil")


@pytest.fixture
def prebuilt(monkeypatch, tree, firmware):
    """The default tree, whose firmware is not compiled again."""
    build = Setup.build
    monkeypatch.setattr(
        Setup, "build", lambda self, of, to: firmware() if of == tree() else build(self, of, to)
    )
    return tree()


def vector_file(tmp_path, *entries):
    path = tmp_path / "vectors.json"
    path.write_text(json.dumps(entries))
    return path


def junit_counts(path):
    [suite] = ElementTree.parse(path).getroot()
    return {name: int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")}


@pytest.fixture(scope="module")
def wrong_tree(tree, tmp_path_factory):
    wrong = shutil.copytree(tree(only=["opaque"]), tmp_path_factory.mktemp("wrong") / "tree")
    files = mutants.assembly_files(wrong)
    mutants.write_files(wrong, mutants.edited(files, "og_fe_sqr_regs", "umaal", "umlal", which=20))
    return wrong


@pytest.fixture(scope="module")
def wrong_firmware(wrong_tree, tmp_path_factory):
    return Setup().build(wrong_tree, tmp_path_factory.mktemp("wrong-firmware"))


def test_one_wrong_instruction_fails_and_the_failure_replays(
    hil, prebuilt, wrong_tree, wrong_firmware, monkeypatch, tmp_path
):
    with monkeypatch.context() as patch:
        patch.setattr(Setup, "build", lambda *_: wrong_firmware)
        run = hil(wrong_tree, "--count", 0, "--seed", 77, "--junit", "report.xml")
        assert run.status == 1
        assert re.search(
            r"fe_sqr failed in case 'edge value'.*\n  a = \w{64}\n.*\n  r:\n"
            r"    device    \w{64}\n    oracle    \w{64}\n",
            run.out,
        )
        assert re.search(r"FAILED on emulator.* Seed 77\.", run.out)
        assert "session key" not in run.out
        assert junit_counts(tmp_path / "report.xml")["failures"] > 0
        [saved] = tmp_path.glob("hil-failure-*.json")
        assert f"--vectors {saved.name}" in run.out

        again = hil(wrong_tree, "--vectors", saved, "--json")
        assert (again.status, again.json["seed"]) == (1, 77)
        assert again.json["failures"][0]["operation"] == "fe_sqr"
        soaked = hil(wrong_tree, "--soak", 1000, "--json")
        assert (soaked.status, soaked.json["failed"], soaked.json["soak_digest"]) == (1, 1, None)
    assert hil(prebuilt, "--vectors", saved).status == 0


def test_qemu_fails_one_wrong_instruction(hil, wrong_tree, wrong_firmware, monkeypatch, tmp_path):
    needs("qemu-system-arm")
    monkeypatch.setattr(Setup, "build", lambda *_: wrong_firmware)
    vectors = vector_file(tmp_path, cfrg.opaque_entry())
    run = hil(wrong_tree, "--board", "qemu", "--vectors", vectors)
    assert (run.status, "opaque_client_register_start failed" in run.out) == (1, True)


def test_qemu_passes_a_good_file_and_fails_one_wrong_value(hil, prebuilt, tmp_path):
    needs("qemu-system-arm")
    entry = cfrg.opaque_entry()
    run = hil(prebuilt, "--board", "qemu", "--vectors", vector_file(tmp_path, entry), "--json")
    assert (run.status, run.json["cycle_source"]) == (0, None)
    assert run.json["operations"]["opaque_client_login_finish"]["cycles"] is None

    right = entry["outputs"]["KE3"]
    entry["outputs"]["KE3"] = cfrg.spoil(right)
    run = hil(prebuilt, "--board", "qemu", "--vectors", vector_file(tmp_path, entry), "--cycles")
    assert run.status == 1
    assert "No cycles are shown: QEMU has no cycle counter." in run.out
    assert f"device    {right}" in run.out
    assert f"published {entry['outputs']['KE3']}" in run.out


def test_other_suites_are_counted_as_skipped(hil, prebuilt, tmp_path):
    vectors = vector_file(tmp_path, cfrg.other_suite_entry(), cfrg.fake_entry())
    run = hil(prebuilt, "--vectors", vectors, "--json", "--junit", "lab/report.xml")
    assert (run.status, run.json["passed"]) == (0, 2)
    assert run.json["skipped"] == {"another OPAQUE suite, whose Group is 'curve25519'": 1}
    counts = junit_counts(tmp_path / "lab/report.xml")
    assert counts == {"tests": 3, "failures": 0, "errors": 0, "skipped": 1}


@pytest.mark.parametrize("entries", [[], [cfrg.other_suite_entry()]])
def test_a_run_that_checks_nothing_fails(hil, prebuilt, tmp_path, entries):
    run = hil(prebuilt, "--vectors", vector_file(tmp_path, *entries), "--junit", "report.xml")
    assert (run.status, "nothing was checked" in run.out) == (1, True)
    assert junit_counts(tmp_path / "report.xml")["failures"] == 1


def test_cycles_say_that_they_are_modelled(hil, prebuilt, tmp_path):
    run = hil(prebuilt, "--vectors", vector_file(tmp_path, cfrg.fake_entry()), "--cycles")
    assert re.search(r"modelled.*opaque_server_login_start +1 +\d,\d{3},\d{3}", run.out, re.DOTALL)


def test_names_from_a_file_stay_text(hil, prebuilt, tmp_path):
    name = "[/bold]<&\x1b[2J"
    call = {"operation": "sha512", "misalign": 0, "arguments": {"message": ""}}
    case = {"name": name, "calls": [call | {"published": {"digest": "00"}}]}
    path = tmp_path / "saved.json"
    path.write_text(
        json.dumps({"format": "opaquegen failures", "version": 1, "seed": 1, "cases": [case]})
    )
    run = hil(prebuilt, "--vectors", path, "--junit", "report.xml", "--save-failures", path)
    assert (run.status, "--save-failures" in run.err) == (1, True)
    assert ascii(name) in run.out
    assert ascii(name) in ElementTree.parse(tmp_path / "report.xml").findtext(".//failure")


def test_firmware_is_saved_without_a_board(hil, prebuilt, tmp_path):
    run = hil(prebuilt, "--board", "stm32f4discovery", "--save-firmware", "fw", "--build-only")
    assert run.status == 0
    assert (tmp_path / "fw/firmware.elf").read_bytes().startswith(b"\x7fELF")
    assert (tmp_path / "fw/firmware.bin").read_bytes().startswith(bytes.fromhex("00400020"))


def test_a_tree_with_a_file_missing_exits_2(hil, tree, tmp_path):
    broken = shutil.copytree(tree(), tmp_path / "broken")
    (broken / "src/og_sha512.c").unlink()
    run = hil(broken, "--json", "--junit", "report.xml")
    assert (run.status, run.json["ok"]) == (2, False)
    assert "is missing src/og_sha512.c" in run.err
    assert junit_counts(tmp_path / "report.xml")["errors"] == 1


def test_a_missing_compiler_exits_2(hil, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(toolchain, "find_zig", lambda: None)
    run = hil()
    assert (run.status, "no compiler was found" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "not a generated tree"),
        (["--board", "arduino"], "arduino"),
        (["--port", "loop://"], "--port is for a physical board"),
        (["--board", "host", "--no-flash"], "do not apply to host"),
        (["--compiler", "msvc"], "unknown compiler"),
        (["--count", -1], "--count"),
        (["--soak", 0], "--soak"),
        (["--build-only"], "needs --save-firmware"),
        (["--build-only", "--save-firmware", "fw", "--soak", "1"], "runs nothing"),
        (["--junit", "."], "cannot write"),
        (["nowhere", "--junit", "/proc/report.xml"], "Name a file in a folder"),
        (["--vectors", "v.json", "--junit", "./v.json"], "would overwrite"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(hil, tmp_path, arguments, message):
    run = hil(*arguments)
    assert (run.status, message in run.err) == (2, True)
    assert list(tmp_path.iterdir()) == []
