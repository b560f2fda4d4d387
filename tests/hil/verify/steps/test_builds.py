"""The steps are proved however the tree is built."""

from itertools import product

import pytest

from opaquegen.codegen.manifest import read_manifest
from opaquegen.hil.verify.steps import contracts_of, provable
from support.steps import steps_of

TARGETS = ("cortex-m4", "cortex-m4f", "cortex-m0", "portable")
EVERY_BUILD = list(product(TARGETS, ("fast", "small"), ("gcc", "clang"), ("2", "s")))
# The command's own tests prove all of the default build. These two are unlike it.
SAMPLE = [
    (("cortex-m0", "small", "clang", "s"), "opaque_client_login,channel_open"),
    (("portable", "fast", "clang", "2"), "opaque_server_register,cpace_confirm"),
]


def pytest_generate_tests(metafunc):
    everything = [(build, None) for build in EVERY_BUILD]
    chosen = everything if metafunc.config.getoption("exhaustive") else SAMPLE
    metafunc.parametrize(("settings", "names"), chosen, ids=["-".join(b) for b, _ in chosen])


@pytest.mark.slow
def test_the_steps_hold(arm_build, settings, names):
    target, profile, compiler, level = settings
    build = arm_build(target, profile, compiler=compiler, level=level)
    recipe = read_manifest(build.tree).recipe
    public = provable(recipe) - {contract.symbol for contract in contracts_of(recipe)}
    prefixes = tuple(f"og_{name}" for name in (names or "").split(","))
    wanted = {function for function in public if function.startswith(prefixes)}
    report = steps_of(build, build.elf, ",".join(wanted))
    assert report.failures == []
    assert {step.function for step in report.steps if step.outcome == "proved"} >= wanted != set()
