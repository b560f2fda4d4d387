"""Options and fixtures for the whole suite."""

import gc
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from opaquegen import codegen

pytest_plugins = ["support.builds", "support.command_line", "support.devices", "support.node"]

IN_CI = bool(os.environ.get("CI"))

gc.set_threshold(50_000)  # at the default, collecting takes a sixteenth of the suite's time

settings.register_profile(
    "opaquegen", deadline=None, derandomize=IN_CI, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("opaquegen")


def pytest_addoption(parser):
    parser.addoption(
        "--exhaustive", action="store_true", help="run whole matrices where the default samples"
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if IN_CI and report.skipped:
        report.outcome = "failed"
        report.longrepr = f"nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, build)` is a folder that `build(folder)` filled, once for all workers."""
    root = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        root = root.parent

    def provide(name, build):
        folder, done = root / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                done.touch()
        return folder

    return provide


@pytest.fixture(scope="session")
def tree(built_once):
    """`tree(target, profile, **options)` is a generated tree. Copy it before changing it."""

    def provide(target="cortex-m4", profile="fast", **choices):
        options = codegen.Options(target=target, profile=profile, **choices)
        name = f"{target}-{profile}-{options.scalar_reduction}-{options.wipe}"
        return built_once(name, lambda folder: codegen.generate(folder, options))

    return provide
