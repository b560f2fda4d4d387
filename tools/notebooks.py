"""Runs the notebooks and stores their outputs, leaving out whatever varies from run to run."""

from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from opaquegen.errors import CheckFailed


def executed(path: Path) -> nbformat.NotebookNode:
    """The notebook at `path` with new outputs. It runs in an empty folder."""
    notebook = nbformat.read(path, as_version=4)
    with TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook,
            timeout=600,
            resources={"metadata": {"path": folder}},
            record_timing=False,
            coalesce_streams=True,  # otherwise printed text is split wherever the kernel flushed
        )
        try:
            client.execute()
        except CellExecutionError as error:
            raise CheckFailed(f"{path.name} failed, and was left as it was.\n{error}") from error
    # Python's version and warnings such as "building the font cache" depend on the machine.
    del notebook.metadata.language_info["version"]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


def update_notebooks(root: Path) -> None:
    for path in sorted((root / "notebooks").glob("*.ipynb")):
        print(f"Running notebooks/{path.name}", flush=True)
        path.write_text(nbformat.writes(executed(path)) + "\n", encoding="utf-8", newline="\n")
