"""Regenerates the committed depths, trees, figures and notebooks.

    python -m tools.regenerate [depths] [trees] [figures] [notebooks]

With no step named, it runs all four. Steps always run in this order, because the trees contain the
wipe depths, and the figures and notebooks measure code that contains them too. The orders of
word products come from a slow search, `python -m tools.search_orders`, which this does not run.
"""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from opaquegen.codegen import generate
from opaquegen.codegen.manifest import load_manifest
from opaquegen.errors import OpaquegenError, UsageError
from tools import notebooks, wipe_depths
from tools.performance.update import update_figures

ROOT = Path(__file__).resolve().parents[1]


def update_depths(_root: Path) -> None:
    """The depths belong to the installed package, which in a clone is the repository."""
    wipe_depths.main([])


def update_trees(root: Path) -> None:
    """Write each tree in out/ again, with the options that its manifest records."""
    for tree in sorted(filter(Path.is_dir, (root / "out").iterdir())):
        print(f"Generating out/{tree.name}", flush=True)
        generate(tree, load_manifest(tree).options)


STEPS: dict[str, Callable[[Path], None]] = {
    "depths": update_depths,
    "trees": update_trees,
    "figures": update_figures,
    "notebooks": notebooks.update_notebooks,
}


def steps_to_run(names: Sequence[str]) -> list[str]:
    if unknown := [name for name in names if name not in STEPS]:
        raise UsageError(f"unknown step {unknown[0]!r}. Choose from: {', '.join(STEPS)}.")
    return [step for step in STEPS if step in names or not names]


def regenerate(root: Path, names: Sequence[str]) -> None:
    steps = steps_to_run(names)
    # Each step gets a new process, so that it cannot use a cached copy of an earlier step's data.
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        for number, step in enumerate(steps, 1):
            print(f"[{number}/{len(steps)}] {step}", flush=True)
            start = time.monotonic()
            pool.submit(STEPS[step], root).result()
            print(f"Finished {step} in {time.monotonic() - start:.0f} s.", flush=True)


def main(
    steps: Annotated[
        list[str] | None, typer.Argument(help=f"Any of: {', '.join(STEPS)}. By default, all.")
    ] = None,
) -> None:
    """Regenerate the committed files that a program wrote."""
    try:
        regenerate(ROOT, steps or [])
    except OpaquegenError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)


if __name__ == "__main__":
    typer.run(main)
