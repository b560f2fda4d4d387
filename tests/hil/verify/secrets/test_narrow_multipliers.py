"""The cores with no constant-time long multiply, on which C makes its products from halves."""

import itertools

import pytest

from opaquegen.hil.cores import CORES
from opaquegen.hil.verify.secrets import check_image

EXCEPTION_FRAME = 36
SAMPLE = [
    "portable fast cortex-m0plus clang 2",
    "portable fast cortex-m0plus gcc 2",
    "portable fast cortex-m3 gcc 2",
    "portable small cortex-m23 clang s",
    "cortex-m0 fast cortex-m3 clang 2",
]
WHOLE = itertools.product(
    ["portable", "cortex-m0"],
    ["fast", "small"],
    ["cortex-m0plus", "cortex-m23", "cortex-m3"],
    ["gcc", "clang"],
    "s23",
)


def pytest_generate_tests(metafunc):
    exhaustive = metafunc.config.option.exhaustive
    metafunc.parametrize("settings", list(map(" ".join, WHOLE)) if exhaustive else SAMPLE)


@pytest.mark.slow
def test_no_secret_affects_timing_and_the_wipe_is_deep_enough(arm_build, settings):
    target, profile, core, compiler, level = settings.split()
    build = arm_build(target, profile, compiler=compiler, level=level, core=CORES[core])
    report = check_image(build.elf, core=CORES[core])
    assert report.findings == []
    wiping = [function for function in report.functions if function.name != "og_wipe"]
    assert wiping
    assert [f for f in wiping if f.stack_used + EXCEPTION_FRAME > f.stack_wiped] == []
