"""The modelled cycles, stack and flash of ML-KEM and of the hybrid login."""

from collections import defaultdict
from random import Random
from statistics import mean

import pytest

from opaquegen.hil.bench.meter import ModelMeter
from opaquegen.hil.kit.recorder import Recorder
from opaquegen.hil.suites import SUITES, ml_kem, opaque_hybrid
from opaquegen.hil.toolchain import public_functions

KEYGEN, ENCAPSULATE, DECAPSULATE = (f"og_{name}" for name in ml_kem.OPERATIONS)


def measure_ml_kem(bench, seed):
    ml_kem.exchange(bench.measure, bench.measure, Random(seed).randbytes)


def costs(library, measure, seeds):
    """Each row's mean cycles and its stack. Sampling the matrix makes the cycles vary."""
    bench = Recorder(ModelMeter(library.elf, library.toolchain.core), SUITES.operations, str)
    for seed in range(seeds):
        measure(bench, seed)
    rows = defaultdict(list)
    for row in bench.rows:
        rows[row.name].append(row)
    cycles = {name: mean(row.cycles for row in each) for name, each in rows.items()}
    return cycles, max(row.stack for row in bench.rows)


def test_ml_kem_meets_its_targets(bench_library):
    cycles, stack = costs(bench_library(compiler="gcc", only=("ml_kem",)), measure_ml_kem, 8)
    assert cycles[KEYGEN] <= 705_000
    assert cycles[ENCAPSULATE] <= 725_000
    assert cycles[DECAPSULATE] <= 780_000
    assert stack <= 3_584


def test_the_hybrid_login_meets_its_targets(bench_library):
    cycles, stack = costs(bench_library(compiler="gcc"), opaque_hybrid.measure, 3)
    assert cycles["Hybrid client login"] <= 4_800_000
    assert cycles["Hybrid server login"] <= 3_200_000
    assert stack <= 5_120


@pytest.mark.slow
def test_with_the_fpu_ml_kem_passes_pqm4s_published_figures(bench_library):
    library = bench_library("cortex-m4f", compiler="gcc", only=("ml_kem",))
    cycles, _ = costs(library, measure_ml_kem, 8)
    assert cycles[KEYGEN] <= 642_000
    assert cycles[ENCAPSULATE] <= 659_000
    assert cycles[DECAPSULATE] <= 708_000


@pytest.mark.parametrize("profile", ["fast", pytest.param("small", marks=pytest.mark.slow)])
def test_they_add_no_byte_to_a_program_that_does_not_call_them(bench_library, profile):
    whole = bench_library(profile=profile, compiler="gcc")
    without = bench_library(profile=profile, compiler="gcc", only=("opaque",))
    plain = [name for name in public_functions(without.tree) if name.startswith("og_opaque")]
    assert whole.footprint(plain).flash == without.footprint(plain).flash
