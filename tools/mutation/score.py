"""Chooses the mutants of all profiles, and holds their fates against `survivors.toml`."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from opaquegen import templates
from opaquegen.codegen import Options
from opaquegen.codegen.options import PROFILES, SCALAR_REDUCTIONS
from tools.mutation.mutants import Mutant, find_mutants
from tools.mutation.trial import Fate

SURVIVORS = Path(__file__).with_name("survivors.toml")

TREES = [
    Options("portable", profile, reduction)
    for reduction in SCALAR_REDUCTIONS
    for profile in PROFILES
]

# These hold wiping and word arithmetic, which the secret checks and the proofs answer for.
_NOT_MUTATED = (
    *("og_wrappers.c", "og_words.h", "og_product.h", "og_bodies.h", "og_wipe_depths.h"),
    *("og_yield.c", "og_yield.h"),
)
# The self-tests are checks themselves, which no case calls.
_SELF_TESTS = ("_self_test.c", "og_known_answer.h")


@dataclass(frozen=True)
class Candidate:
    tree: Path
    file: str
    mutant: Mutant


def candidates(trees: Iterable[Path]) -> list[Candidate]:
    """The mutants of each file that has a template of its own. Identical files count once."""
    written = {path.stem for path in Path(templates.__file__).parent.rglob("*.j2")}
    written = {name for name in written if not name.endswith(_SELF_TESTS)}
    found, seen = [], set()
    for tree in trees:
        for path in sorted((tree / "src").glob("*.[ch]")):
            source = path.read_bytes()
            below_banner = source.partition(b"\n")[2]
            if path.name in written and path.name not in _NOT_MUTATED and below_banner not in seen:
                seen.add(below_banner)
                found += [Candidate(tree, path.name, m) for m in find_mutants(path.name, source)]
    return found


def by_tree_and_file(chosen: Iterable[Candidate]) -> dict[Path, dict[str, list[Mutant]]]:
    groups: dict[Path, dict[str, list[Mutant]]] = defaultdict(lambda: defaultdict(list))
    for candidate in chosen:
        groups[candidate.tree][candidate.file].append(candidate.mutant)
    return groups


def listed_survivors() -> dict[str, str]:
    """The table of `survivors.toml` that each mutant is in, by the mutant's name."""
    tables = tomllib.loads(SURVIVORS.read_text()).items()
    return {name: kind for kind, groups in tables for group in groups for name in group["mutants"]}


@dataclass(frozen=True)
class Score:
    fates: Collection[tuple[str, Fate]]
    listed: Mapping[str, str]
    was_run: Callable[[str], bool]
    """Whether every mutant of this name was tried, if there is any."""

    @property
    def survivors(self) -> list[str]:
        return [name for name, fate in self.fates if fate is Fate.SURVIVED]

    @property
    def unexplained(self) -> list[str]:
        return [name for name in dict.fromkeys(self.survivors) if name not in self.listed]

    @property
    def stale(self) -> list[str]:
        survivors = set(self.survivors)
        return [name for name in self.listed if self.was_run(name) and name not in survivors]

    @property
    def ok(self) -> bool:
        return bool(self.fates) and not self.unexplained and not self.stale

    def summary(self) -> str:
        counts = Counter(
            self.listed.get(name, "unexplained") if fate is Fate.SURVIVED else fate
            for name, fate in self.fates
        )
        parts = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())
        return f"{len(self.fates):,} mutants: {parts or 'none was chosen'}."
