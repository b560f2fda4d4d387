"""The notebooks run, come with their outputs, and use only the public interface."""

import ast
from importlib import import_module

import nbformat
import pytest

from support.tools import ROOT
from tools.notebooks import executed

NOTEBOOKS = ["1-reduction-bounds", "2-formula-to-assembly", "3-opaque-login"]


@pytest.fixture(params=NOTEBOOKS)
def path(request):
    return ROOT / "notebooks" / f"{request.param}.ipynb"


@pytest.fixture
def notebook(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def kinds_of_output(notebook):
    return [
        {kind for output in cell.outputs for kind in output.get("data", [output.get("name")])}
        for cell in code_cells(notebook)
    ]


@pytest.mark.slow
def test_it_runs_and_gives_the_kinds_of_output_that_are_committed(path, notebook):
    assert kinds_of_output(executed(path)) == kinds_of_output(notebook)


@pytest.mark.quick
def test_it_uses_only_public_names(notebook):
    for node in ast.walk(ast.parse("\n".join(cell.source for cell in code_cells(notebook)))):
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
        if isinstance(node, ast.ImportFrom) and node.module.startswith("opaquegen"):
            assert {alias.name for alias in node.names} <= set(import_module(node.module).__all__)
