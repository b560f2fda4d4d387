"""What can be chosen about a tree."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from opaquegen.codegen.parts import CHOOSABLE, PARTS, with_needs
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError

PROFILES = ("fast", "small")
SCALAR_REDUCTIONS = ("montgomery", "barrett")
RESERVABLE = {"r9": 9}  # Arm's calling standard lets a platform keep only this register for itself


@dataclass(frozen=True)
class Options:
    """The choices of `opaquegen generate`. An unknown one raises `UsageError`."""

    target: str = "cortex-m4"
    profile: str = "fast"
    scalar_reduction: str = "montgomery"
    wipe: bool = True
    only: Sequence[str] = ()
    """The parts to write, besides those that they need. Empty means all."""
    reserve: str | None = None
    """A register that the tree must never write, as with a compiler's `-ffixed-r9`."""

    def __post_init__(self) -> None:
        if not isinstance(self.only, list | tuple | set | frozenset):
            raise UsageError(
                f'give `only` as a list of names, such as ["opaque"], not {self.only!r}.'
            )
        # Any other false value, such as None, would silently give a tree that does not wipe.
        if not isinstance(self.wipe, bool):
            raise UsageError(f"give `wipe` as True or False, not {self.wipe!r}.")
        choices = [
            ("target", self.target, tuple(TARGETS)),
            ("profile", self.profile, PROFILES),
            ("scalar reduction", self.scalar_reduction, SCALAR_REDUCTIONS),
            *(("part", name, CHOOSABLE) for name in self.only),
        ]
        if self.reserve is not None:
            choices.append(("register to reserve", self.reserve, tuple(RESERVABLE)))
        for what, choice, known in choices:
            if choice not in known:
                raise UsageError(f"unknown {what} {choice!r}. Choose one of: {', '.join(known)}.")
        # The same parts give the same tree, in whatever order they were named.
        object.__setattr__(self, "only", tuple(name for name in CHOOSABLE if name in self.only))

    @property
    def small(self) -> bool:
        return self.recipe.small

    @property
    def recipe(self) -> Recipe:
        parts = with_needs(self.only or PARTS)
        target = TARGETS[self.target]
        if self.reserve:
            target = replace(target, reserved=(RESERVABLE[self.reserve],))
        return Recipe(target, self.profile, self.scalar_reduction, self.wipe, parts)

    @property
    def document(self) -> dict[str, object]:
        """The options as manifests and JSON reports give them, less those that are empty."""
        return {name: value for name, value in asdict(self).items() if value not in ((), None)}

    @property
    def command(self) -> str:
        """The command that writes a tree with these options."""
        words = ["opaquegen generate --target", self.target, "--profile", self.profile]
        if self.scalar_reduction != Options.scalar_reduction:
            words += ["--scalar-reduction", self.scalar_reduction]
        if not self.wipe:
            words.append("--no-wipe")
        if self.only:
            words += ["--only", ",".join(self.only)]
        if self.reserve:
            words += ["--reserve", self.reserve]
        return " ".join(words)
