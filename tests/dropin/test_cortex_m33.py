"""The cortex-m4 tree, compiled for a Cortex-M33, passes the known answers under QEMU."""

from pathlib import Path

import pytest

from opaquegen.hil.boards.qemu import run_qemu
from opaquegen.hil.device import Connection
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.kit.case import Origin
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.runner.report import Report
from opaquegen.hil.suites import SUITES
from opaquegen.hil.wire.session import Session
from support.builds import toolchain_or_skip
from support.tools import needs

BOARD = Path(__file__).with_name("an505")


def build_firmware(harness, folder):
    toolchain = toolchain_or_skip(cpu="cortex-m33")
    sources = [*harness.write_portable_sources(folder), BOARD / "main.c"]
    objects = toolchain.compile(sources, folder, harness.includes(folder))
    objects += toolchain.compile_tree(harness.tree, folder / "tree")
    return toolchain.link(objects, folder / "an505.elf", BOARD / "memory.ld", ["reset_handler"])


@pytest.mark.slow
def test_the_known_answers(tree, tmp_path):
    needs("qemu-system-arm")
    harness = Harness.around(tree("cortex-m4"))
    cases = [case for case in SUITES.cases(seed=0, count=0) if case.origin is Origin.KNOWN]
    with run_qemu(build_firmware(harness, tmp_path), "mps2-an505", uart_index=0) as link:
        report = run_cases(Connection(Session(link), harness), cases, Report(seed=0))
    assert [failure.describe() for failure in report.failures] == []
    assert not report.skipped
    assert {"ristretto255_mul", "opaque_client_login_finish", "argon2id"} <= set(report.tallies)
