"""The benchmarks through firmware. The simulated DWT follows the model, so the two must agree."""

import re
from dataclasses import replace

import pytest

from opaquegen import __version__
from opaquegen.errors import UsageError
from opaquegen.hil.bench.device_meter import build_bench_firmware
from opaquegen.hil.bench.report import run_benchmarks
from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.chip.system import Dwt
from opaquegen.hil.image import Image
from opaquegen.hil.kit.meter import MEMORY_LIMIT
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
        assert (measured.modelled_cycles, measured.difference) == (measured.cycles.value, 0)
        # Paint misses the padding at the bottom of a frame.
        assert 0 <= modelled.stack.value - measured.stack.value <= 16


def test_a_stuck_counter_is_reported_and_other_firmware_refused(plug_in, bench_library, tmp_path):
    plug_in(NUCLEO, count_cycles=False)
    library = bench_library(profile="small")
    report = run_benchmarks(library, Setup(NUCLEO), ["hash"], tmp_path)
    assert (report.why_no_cycles, report.rows[0].cycles) == ("the cycle counter is stuck", None)
    assert (report.conditions, report.rows[0].modelled_cycles) == (None, None)
    library.toolchain = replace(library.toolchain, level="1")
    with pytest.raises(UsageError, match="stale"):
        run_benchmarks(library, Setup(NUCLEO, flash=False), ["hash"], tmp_path)


def test_the_largest_call_fits_32_kib_of_ram_beside_the_buffers_of_rtt(bench_library, tmp_path):
    """ML-KEM's arguments are the largest. They are in the request, and again in the reply."""
    board = replace(find_board(NUCLEO), ram_kib=find_board("nucleo-g071rb").ram_kib)
    firmware = build_bench_firmware(bench_library(profile="small"), board, tmp_path, "rtt")
    symbols, headers = Image(firmware.elf).symbols, 256
    assert symbols["ram_end"] - symbols["bss_end"] >= 2 * MEMORY_LIMIT + headers


@pytest.fixture
def bench(opaquegen, tree):
    small = tree(profile="small", only=("x25519",))
    return lambda *options: opaquegen("bench", small, "--only", "x25519", *options)


def test_a_board_that_is_slower_than_the_model_shows_it(plug_in, bench, monkeypatch):
    plug_in("nucleo-l432kc", count_cycles=True)
    read = Dwt.read
    monkeypatch.setattr(Dwt, "read", lambda dwt, at: read(dwt, at) * (5 if at else 4) // 4)
    run = bench("--board", "nucleo-l432kc")
    row = re.search(r"og_x25519 +([\d,]+) +([\d,]+) +\+([\d,]+) +\+25.0%", run.out)
    measured, modelled, difference = (int(cell.replace(",", "")) for cell in row.groups())
    assert measured - modelled == difference
    assert "Measured at 16 MHz, with 0 wait states." in run.out


@pytest.mark.parametrize("link", ["uart", pytest.param("rtt", marks=pytest.mark.slow)])
def test_the_json_at_full_clock_can_be_passed_on(plug_in, bench, link):
    board = plug_in("nucleo-f446re", count_cycles=True).board
    options = ["--board", "nucleo-f446re", *["--port", board.port] * (link == "uart")]
    report = bench(*options, "--full-clock", "--json").json
    assert board.chip.peripherals.rcc.core_hz == 180_000_000
    conditions = report["conditions"]
    assert {len(conditions.pop(f"{what}_sha256")) for what in ("tree", "firmware")} == {64}
    assert conditions == {
        "version": __version__,
        "tree_version": __version__,
        "family": "STM32F4",
        "device_id": "0x421",
        "cpuid": "0x410fc241",
        "model": "cortex-m4",
        "clock_hz": 180_000_000,
        "full_clock": True,
        "wait_states": 5,
        "counter": "DWT",
        "link": link,
        "flashed": True,
    }
    row = report["rows"][0]
    assert (row["cycles"]["value"], row["difference"]) == (row["modelled_cycles"], 0)
    assert "stale firmware" in bench(*options, "--no-flash").err  # it is for another clock


def test_a_clock_that_does_not_start_gives_no_figures(plug_in, bench):
    board = plug_in(NUCLEO).board
    board.chip.peripherals.rcc.pll_ready.broken = True
    run = bench("--board", NUCLEO, "--port", board.port, "--full-clock")
    assert (run.status, run.out) == (2, "")
    assert "did not reach its full clock" in run.err


@pytest.mark.quick
@pytest.mark.parametrize(
    ("board", "complaint"),
    [
        ("emulator", "emulator has none"),
        ("qemu", "qemu has none"),
        ("nucleo-l476rg", "cannot run an STM32L4 at its full clock"),
        ("own.toml", "Add device_id"),
    ],
)
def test_the_full_clock_is_refused_elsewhere(bench, tmp_path, board, complaint):
    (tmp_path / "own.toml").write_text("format = 1\nflash_kib = 512\nram_kib = 128\n")
    run = bench("--board", board, "--full-clock")
    assert (run.status, complaint in run.err) == (2, True)


def test_the_emulator_claims_no_measurement(bench):
    report = bench("--board", "emulator-stm32l4", "--json").json
    assert report["conditions"] is None
    assert {(r["cycles"]["basis"], r["difference"]) for r in report["rows"]} == {("modelled", None)}


@pytest.mark.slow
def test_qemu_reports_no_cycles(opaquegen, tree):
    needs("qemu-system-arm")
    run = opaquegen("bench", tree(profile="small"), "--board", "qemu", "--only", "x25519")
    assert run.status == 0
    assert "og_x25519" in run.out
    assert "No cycles are shown: QEMU has no cycle counter." in run.out
    assert "Cycles," not in run.out
