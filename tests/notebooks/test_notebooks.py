"""The notebooks run, come with their outputs, and use only the public interface."""

import ast
from importlib import import_module

import nbformat
import pytest

from opaquegen.codegen import analyze
from opaquegen.reference import edwards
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


@pytest.fixture
def bounds_notebook():
    return nbformat.read(ROOT / "notebooks/1-reduction-bounds.ipynb", as_version=4)


def test_the_text_names_the_loose_values_that_the_doubling_has(bounds_notebook):
    steps = [row for row in analyze(edwards.double).values if row.routine]
    loose = {row.name: row.routine for row in steps if row.bound == "loose"}
    assert loose == {"g": "sub_tight", "e": "sub_tight", "f": "scale_add"}
    text = " ".join(" ".join(cell.source for cell in bounds_notebook.cells).split())
    assert "three values are loose: the two differences `g` and `e`" in text
    assert "and the scaled sum `f`" in text


@pytest.mark.slow
def test_a_reader_can_choose_the_modulus_the_folding_and_the_placement(bounds_notebook, tmp_path):
    cells = code_cells(bounds_notebook)
    [at] = [i for i, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", [])]
    choices = [("2^127-1", "2p", "eager"), ("2^130-5", "p", "folded"), ("p384", "p", "cheapest")]
    bounds_notebook.cells = cells[: at + 2]
    for choice in choices:
        sources = f"MODULUS, FOLDING, PLACEMENT = {choice}", cells[at + 1].source
        bounds_notebook.cells += map(nbformat.v4.new_code_cell, sources)
    nbformat.write(bounds_notebook, tmp_path / "edited.ipynb")

    shown = executed(tmp_path / "edited.ipynb").cells[at + 1 :: 2]
    for kind in ("image/png", "text/html"):
        outputs = {each.data[kind] for cell in shown for each in cell.outputs if kind in each.data}
        assert len(outputs) == len(choices) + 1
    assert all("Witness, confirmed" in str(cell.outputs) for cell in shown)
