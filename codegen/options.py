"""What can be chosen about a tree."""

from dataclasses import dataclass

from opaquegen.errors import UsageError

TARGETS = ("cortex-m4", "cortex-m4f", "portable")
PROFILES = ("fast", "small")
SCALAR_REDUCTIONS = ("montgomery", "barrett")


@dataclass(frozen=True)
class Options:
    """The choices of `opaquegen generate`. An unknown one raises `UsageError`."""

    target: str = "cortex-m4"
    profile: str = "fast"
    scalar_reduction: str = "montgomery"
    wipe: bool = True

    def __post_init__(self) -> None:
        for what, choice, known in (
            ("target", self.target, TARGETS),
            ("profile", self.profile, PROFILES),
            ("scalar reduction", self.scalar_reduction, SCALAR_REDUCTIONS),
        ):
            if choice not in known:
                raise UsageError(f"unknown {what} {choice!r}. Choose one of: {', '.join(known)}.")

    @property
    def assembly(self) -> bool:
        return self.target != "portable"

    @property
    def fpu(self) -> bool:
        return self.target == "cortex-m4f"

    @property
    def small(self) -> bool:
        return self.profile == "small"

    @property
    def command(self) -> str:
        """The command that writes a tree with these options."""
        words = ["opaquegen generate --target", self.target, "--profile", self.profile]
        if self.scalar_reduction != Options.scalar_reduction:
            words += ["--scalar-reduction", self.scalar_reduction]
        if not self.wipe:
            words.append("--no-wipe")
        return " ".join(words)
