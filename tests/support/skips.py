"""Turns a skip into a failure in CI, where it would hide a missing tool. `conftest.py` loads this.

The one exception is a test of the published vector files, in a clone that has none beside it.
"""

import os

import pytest

from support.tools import NO_SHARED_FOLDER


def _fail_a_skip_in_ci(report):
    if os.environ.get("CI") and report.skipped and NO_SHARED_FOLDER not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"this may not skip in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))
