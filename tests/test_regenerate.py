"""`python -m tools.regenerate` runs the right steps, and its files do not vary between runs."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from opaquegen.codegen import Options, generate
from opaquegen.errors import CheckFailed, UsageError
from support.tools import ROOT
from tools.notebooks import update_notebooks
from tools.performance.plot import draw
from tools.performance.record import read_record
from tools.regenerate import regenerate, steps_to_run

NOISY_CELL = """
import os, sys
print("one", flush=True)
print(os.getpid(), file=sys.stderr, flush=True)
print("two")
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_notebook(root, source):
    path = root / "notebooks/example.ipynb"
    path.parent.mkdir()
    nbformat.write(new_notebook(cells=[new_code_cell(source)]), path)
    return path


@pytest.mark.quick
def test_steps_run_in_the_order_of_their_dependencies():
    assert steps_to_run([]) == ["depths", "trees", "figures", "notebooks"]
    assert steps_to_run(["figures", "trees", "figures"]) == ["trees", "figures"]
    with pytest.raises(UsageError, match="unknown step 'tree'"):
        steps_to_run(["depths", "tree"])


def test_a_tree_is_written_again_with_its_own_options(tmp_path):
    tree = tmp_path / "out/any-name"
    generate(tree, Options("portable", "small", wipe=False))
    whole = contents(tree)
    (tree / "include/opaquegen/opaque.h").unlink()
    regenerate(tmp_path, ["trees"])
    assert contents(tree) == whole


def test_the_plot_is_reproducible(tmp_path):
    for name in ("first.svg", "second.svg"):
        draw(read_record(ROOT), tmp_path / name)
    assert (tmp_path / "first.svg").read_bytes() == (tmp_path / "second.svg").read_bytes()


def test_a_notebook_is_reproducible(tmp_path):
    path = write_notebook(tmp_path, NOISY_CELL)
    update_notebooks(tmp_path)
    first = path.read_bytes()
    [cell] = nbformat.read(path, as_version=4).cells
    assert [output.text for output in cell.outputs] == ["one\ntwo\n"]
    update_notebooks(tmp_path)
    assert path.read_bytes() == first


def test_a_notebook_that_fails_is_left_as_it_was(tmp_path):
    path = write_notebook(tmp_path, "1 / 0")
    before = path.read_bytes()
    with pytest.raises(CheckFailed, match="ZeroDivisionError"):
        update_notebooks(tmp_path)
    assert path.read_bytes() == before
