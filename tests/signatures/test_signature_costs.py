"""The verifiers' cycles and stack on a Cortex-M4, in the cycle model."""

from random import Random

import pytest

from opaquegen.hil.bench.meter import ModelMeter
from opaquegen.hil.bench.sections import run_section
from opaquegen.hil.suites.signature import signing
from opaquegen.hil.suites.signature.functions import function_of
from opaquegen.reference.ml_dsa import ML_DSA_44, ML_DSA_65
from opaquegen.reference.slh_dsa import SHA2_128S
from support.yielding import WITH_HOOK, Stopwatch

TARGETS = {
    "og_ml_dsa_44_verify": (1_800_000, 7680),
    "og_ml_dsa_65_verify": (3_300_000, 7680),
    "og_slh_dsa_sha2_128s_verify": (5_500_000, 1536),
    "og_slh_dsa_sha2_128f_verify": (16_000_000, 1536),
}


def test_the_benchmark_meets_the_targets(bench_library):
    rows = run_section("signature", ModelMeter(bench_library().elf))
    assert [row.name for row in rows] == list(TARGETS)
    for row in rows:
        cycles, stack = TARGETS[row.name]
        assert row.cycles <= cycles and row.stack <= stack, row


@pytest.mark.slow
@pytest.mark.parametrize("parameters", [ML_DSA_44, ML_DSA_65], ids=["44", "65"])
def test_a_full_key_costs_as_much_as_the_benchmark_s_key_of_zeros(bench_library, parameters):
    watch = Stopwatch(bench_library())
    for sign in (signing.full_ml_dsa, signing.short_ml_dsa):
        watch(function_of(parameters), **sign(parameters, Random(0), b"message", b""))
    full, short = watch.calls
    assert (full.status, short.status) == (0, 0)
    assert full.cycles == pytest.approx(short.cycles, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("parameters", [ML_DSA_44, SHA2_128S], ids=lambda each: each.name)
def test_stack_does_not_grow_with_the_message(device, parameters):
    """Without the wipe, which always goes equally deep. The long one outgrows the chip's RAM."""
    chip = device(wipe=False, only=("signature",))
    signed = [signing.short(parameters, Random(1), bytes(size)) for size in (1, 200_000)]
    short, long = (chip.call(function_of(parameters), **each) for each in signed)
    assert (short.status, long.status) == (0, 0)
    assert long.stack == short.stack


@pytest.mark.slow
@pytest.mark.parametrize(("target", "profile"), [("cortex-m4f", "fast"), ("portable", "small")])
def test_a_long_message_keeps_the_hook_s_gap_and_cost(bench_library, target, profile):
    hooked, plain = (
        Stopwatch(bench_library(target, profile, flags=flags, only=("signature",)))
        for flags in (WITH_HOOK, ())
    )
    for parameters in (ML_DSA_44, SHA2_128S):
        signed = signing.short(parameters, Random(1), bytes(100_000), bytes(255))
        for watch in (hooked, plain):
            watch(function_of(parameters), **signed)
    for ours, theirs in zip(hooked.calls, plain.calls, strict=True):
        assert ours.status == 0
        assert ours.longest_gap <= 50_000
        assert ours.cycles < 1.01 * theirs.cycles
