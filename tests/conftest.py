"""Options and fixtures for the whole suite."""

import gc
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from opaquegen import codegen

pytest_plugins = [
    "pytester",
    "support.builds",
    "support.command_line",
    "support.devices",
    "support.node",
    "support.released",
    "support.skips",
]

# At Python's default threshold, garbage collection takes a sixteenth of the suite's time.
gc.set_threshold(50_000)

# Proving the steps is most of the time that `verify` takes. The tests of that pass --steps.
os.environ["OPAQUEGEN_STEPS"] = "none"

settings.register_profile(
    "opaquegen",
    deadline=None,
    derandomize=bool(os.environ.get("CI")),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("opaquegen")


def pytest_addoption(parser):
    parser.addoption(
        "--exhaustive",
        action="store_true",
        help="run every combination of builds and mutations, and not just the usual sample",
    )


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, build)` returns a folder that `build(folder)` has filled.

    Only the first call with each name builds. Later calls, from any worker, share its folder.
    """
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
    """`tree(target, profile, **options)` is a shared, generated tree. Copy it to change it."""

    def provide(target="cortex-m4", profile="fast", **choices):
        options = codegen.Options(target=target, profile=profile, **choices)
        words = [target, profile, options.scalar_reduction, str(options.wipe), *options.only]
        name = "-".join(filter(None, [*words, options.reserve]))
        return built_once(name, lambda folder: codegen.generate(folder, options))

    return provide
