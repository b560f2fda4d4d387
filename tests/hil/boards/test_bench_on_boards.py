"""The benchmarks through firmware. The simulated DWT follows the model, so the two must agree."""

from dataclasses import replace

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.bench.report import run_benchmarks
from opaquegen.hil.launch import Setup
from support.tools import needs

NUCLEO = "nucleo-f411re"


@pytest.mark.slow
def test_the_dwt_gives_the_models_figures(plug_in, bench_library, tmp_path):
    plug_in(NUCLEO, count_cycles=True)
    library, sections = bench_library(), ["field", "hash", "opaque", "argon2id"]
    on_board = run_benchmarks(library, Setup(NUCLEO), sections, tmp_path).rows
    in_model = run_benchmarks(library, Setup(), sections, tmp_path).rows
    assert [row.name for row in on_board] == [row.name for row in in_model]
    for measured, modelled in zip(on_board, in_model, strict=True):
        assert (measured.cycles.basis, measured.stack.basis) == ("measured", "measured")
        # The two images place C functions differently, which moves a few fetch stalls.
        assert measured.cycles.value == pytest.approx(modelled.cycles.value, rel=0.005)
        # Paint misses the padding at the bottom of a frame.
        assert 0 <= modelled.stack.value - measured.stack.value <= 16


def test_a_stuck_counter_is_reported_and_other_firmware_refused(plug_in, bench_library, tmp_path):
    plug_in(NUCLEO, count_cycles=False)
    library = bench_library(profile="small")
    report = run_benchmarks(library, Setup(NUCLEO), ["hash"], tmp_path)
    assert (report.why_no_cycles, report.rows[0].cycles) == ("the cycle counter is stuck", None)
    library.toolchain = replace(library.toolchain, level="1")
    with pytest.raises(UsageError, match="stale"):
        run_benchmarks(library, Setup(NUCLEO, flash=False), ["hash"], tmp_path)


@pytest.mark.slow
def test_qemu_reports_no_cycles(opaquegen, tree):
    needs("qemu-system-arm")
    run = opaquegen("bench", tree(profile="small"), "--board", "qemu", "--only", "x25519")
    assert run.status == 0
    assert "og_x25519" in run.out
    assert "No cycles are shown: QEMU has no cycle counter." in run.out
    assert "Cycles," not in run.out
