"""Cases fit themselves to the work area, and the harness never leaves it."""

from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha512
from pathlib import Path

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.bench.external import bench_external
from opaquegen.hil.calls.parameters import counting
from opaquegen.hil.device import DoesNotFit
from opaquegen.hil.external import ExternalConnection, save_harness
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.firmware.hosted import run_program
from opaquegen.hil.launch import Setup
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.runner.report import Report
from opaquegen.hil.suites import SUITES
from opaquegen.hil.toolchain import run_tool, tree_sources
from opaquegen.hil.wire.session import Session
from support.tools import needs

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def serving(tree, built_once):
    """`with serving(work_size)` is a connection to the harness under AddressSanitizer."""
    needs("gcc")
    portable = tree("portable", "small")

    def build(folder):
        sources = [path for path in save_harness(portable, folder / "h") if path.suffix == ".c"]
        sources += [Path(__file__).with_name("firmware") / "process.c", *tree_sources(portable)]
        includes = [f"-I{path}" for path in Harness.around(portable).includes(folder / "h")]
        command = ["gcc", "-O1", "-fsanitize=address", *includes, *sources]
        run_tool([*command, "-o", folder / "process"], "build")

    @contextmanager
    def start(work_size, misalignment=0):
        program = built_once("external-process", build) / "process"
        with run_program([program, str(work_size), str(misalignment)]) as link:
            yield ExternalConnection(Session(link), Harness.around(portable))

    return start


def test_every_case_passes_or_is_counted_as_skipped(serving):
    cases, finished = list(SUITES.cases(seed=1, count=1)), []

    def noting_the_end(case):
        return replace(case, script=lambda check: finished.append(case.script(check)))

    with serving(4096) as device:
        report = run_cases(device, map(noting_the_end, cases), Report(1))
    assert [failure.describe() for failure in report.failures] == []
    assert len(finished) + report.skipped.total() == len(cases)
    assert 0 < report.skipped.total() < len(cases) / 8  # docs/harness.md: about a tenth
    untested = [name for name in report.never_fitted if SUITES.operations[name].public]
    assert untested == ["argon2id", "argon2id_stretch"]


@pytest.mark.parametrize(("work_size", "misalignment"), [(4096, 0), (4096, 3), (4099, 0)])
def test_calls_fit_up_to_the_last_bytes(serving, work_size, misalignment):
    def fits(message):
        try:
            return device.call("sha512", message=message)["digest"] == sha512(message).digest()
        except DoesNotFit:
            return None

    with serving(work_size, misalignment) as device:
        for make in (bytes, counting):  # the first is sent, and the second made by the device
            outcomes = [fits(make(size)) for size in range(3900, 4200)]
            fitted = outcomes.count(True)
            assert 0 < fitted < 200
            assert outcomes[fitted:] == [None] * (len(outcomes) - fitted)


@pytest.mark.parametrize("work_size", [0, 11, 512, 4080])
def test_too_small_a_work_area_is_named(serving, work_size):
    with pytest.raises(UsageError, match="work area is too small"), serving(work_size):
        pass


@pytest.mark.parametrize("work_size", [4096, 1 << 16])
def test_every_section_of_bench_is_measured_or_named(serving, tree, monkeypatch, work_size):
    monkeypatch.setattr(Setup, "open_external", lambda *_: serving(work_size))
    report = bench_external(tree("portable", "small"), Setup("external", "a port"), (), str)
    names, missing = {row.name for row in report.rows}, " ".join(report.not_measured)
    assert {"og_fe_mul", "og_x25519", "OPAQUE client login", "og_channel_seal, 1 KiB"} <= names
    assert "og_sha512_compress" in report.not_measured
    assert ("section argon2id" in missing) == ("section " in missing) == (work_size == 4096)
