"""The command. It exits with 1 if a survivor is not listed, or a listed one no longer survives."""

import argparse
import os
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp

from opaquegen.codegen import generate
from tools import mutation
from tools.mutation.score import (
    SURVIVORS,
    TREES,
    Score,
    by_tree_and_file,
    candidates,
    listed_survivors,
)
from tools.mutation.trial import Fate, try_mutants


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m tools.mutation",
        description=mutation.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--sample", type=int, metavar="COUNT")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", metavar="TEXT")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    given = parser.parse_args()

    fates: list[tuple[str, Fate]] = []
    with TemporaryDirectory(prefix="opaquegen-") as scratch:
        trees = {Path(scratch, f"{each.profile}-{each.scalar_reduction}"): each for each in TREES}
        for tree, options in trees.items():
            generate(tree, options)
        chosen = [each for each in candidates(trees) if given.only in each.mutant.name]
        if given.sample is not None:
            chosen = Random(given.seed).sample(chosen, min(given.sample, len(chosen)))
        for tree, mutants in by_tree_and_file(chosen).items():
            print(f"Trying {sum(map(len, mutants.values())):,} in {tree.name}", file=sys.stderr)
            tried = try_mutants(tree, mutants, Path(mkdtemp(dir=scratch)), given.jobs)
            fates += [(mutant.name, fate) for mutant, fate in tried.items()]

    score = Score(fates, listed_survivors(), lambda name: not given.sample and given.only in name)
    for heading, names in (
        (
            f"Survived. Add a case that kills each, or list it in {SURVIVORS.name}:",
            score.unexplained,
        ),
        (f"Killed or gone. Remove these from {SURVIVORS.name}:", score.stale),
    ):
        if names:
            print(heading, *names, sep="\n  ")
    print(score.summary())
    return 0 if score.ok else 1


if __name__ == "__main__":
    sys.exit(main())
