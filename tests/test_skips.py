"""CI allows one kind of skip: a test of the published vector files, when ../shared is absent."""

import pytest

from support import tools

pytestmark = pytest.mark.quick

READS_VECTORS = """
from support.tools import shared_vectors
def test(): assert shared_vectors("example.json") == [1]
"""
NEEDS_A_PROGRAM = """
from support.tools import needs
def test(): needs("no-such-program")
"""
SKIPS_ITS_MODULE = """
import pytest
pytest.importorskip("no_such_module")
"""


@pytest.fixture
def shared(monkeypatch, tmp_path):
    monkeypatch.setattr(tools, "SHARED", tmp_path / "shared")
    return tools.SHARED


@pytest.fixture
def outcomes(pytester, monkeypatch):
    """`outcomes(source)` runs a test module as CI would, and counts its results by kind."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(source, ci="true"):
        monkeypatch.setenv("CI", ci)
        pytester.makepyfile(source)
        return pytester.runpytest("-p", "support.skips", "--disable-warnings").parseoutcomes()

    return run


def test_vector_tests_skip_without_the_folder(outcomes, shared):
    assert outcomes(READS_VECTORS) == {"skipped": 1}


def test_vector_tests_run_with_their_file(outcomes, shared):
    (shared / "vectors").mkdir(parents=True)
    (shared / "vectors/example.json").write_text("[1]")
    assert outcomes(READS_VECTORS) == {"passed": 1}


def test_a_file_missing_from_the_folder_fails(outcomes, shared):
    shared.mkdir()
    assert outcomes(READS_VECTORS) == {"failed": 1}


@pytest.mark.parametrize(
    ("source", "failure"),
    [(NEEDS_A_PROGRAM, "failed"), (SKIPS_ITS_MODULE, "errors")],
    ids=["test", "module"],
)
def test_any_other_skip_fails_in_ci_only(outcomes, source, failure):
    assert outcomes(source) == {failure: 1}
    assert outcomes(source, ci="") == {"skipped": 1}
