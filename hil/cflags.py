"""Reads the compiler flags that a user gives with `--cflags`.

The compiler gets them after ours, so they win. A few also change what the rest of `hil` has to
know about a build, and `UserFlags` picks those out.
"""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace

from opaquegen.errors import UsageError
from opaquegen.hil.cores import CORES, Core

_OTHER_OUTPUT = ("-c", "-E", "-S", "-M", "-MM", "-o", "-fsyntax-only")


def split_cflags(texts: Iterable[str] | None) -> tuple[str, ...]:
    """The words of each `--cflags`, with quotes as in a POSIX shell. Nothing is expanded."""
    try:
        words = tuple(word for text in texts or () for word in shlex.split(text))
    except ValueError as error:
        raise UsageError(f"cannot split --cflags into words: {str(error).lower()}.") from None
    for word in words:
        if word in _OTHER_OUTPUT or word.startswith("-T"):
            raise UsageError(
                f"--cflags has {word}, but opaquegen chooses the output and the linker script.\n"
                "  Leave it out."
            )
        if word.startswith("@"):
            raise UsageError(
                f"--cflags has {word}, which would hide flags from the report.\n"
                "  Give the flags in that file instead."
            )
    return words


@dataclass(frozen=True)
class UserFlags:
    """Where a flag is repeated, the last one counts, as it does for a compiler."""

    words: tuple[str, ...]

    @property
    def lto(self) -> bool:
        choices = [word for word in self.words if word.partition("=")[0] in ("-flto", "-fno-lto")]
        return bool(choices) and choices[-1] != "-fno-lto"

    @property
    def mcpu(self) -> str | None:
        """The processor's name, without extensions such as +nofp."""
        value = self._last("-mcpu=")
        return value and value.partition("+")[0]

    @property
    def float_abi(self) -> str | None:
        return self._last("-mfloat-abi=")

    def level(self, option: str | None) -> str | None:
        """The optimisation level, which the option `-O` may give too."""
        level = self._last("-O")
        if level is None:
            return option
        level = level or "1"  # what a bare -O means
        if option not in (None, level):
            raise UsageError(f"-O says {option}, and --cflags says -O{level}. Drop one.")
        return level

    def applied_to(self, core: Core) -> Core:
        """`core` with these flags' use of the FPU. Raises an error if they are for another core."""
        alike = [each for each in CORES.values() if each.architecture == core.architecture]
        names = [name for each in alike for name in (each.mcpu, *each.relatives)]
        if self.mcpu not in (None, *names):
            raise UsageError(
                f"--cflags has -mcpu={self.mcpu}, but this build is for a {core.mcpu}.\n"
                "  Leave that flag out, or use a tree and a board for that core."
            )
        if self.float_abi is None:
            return core
        if core.hard_float and self.float_abi == "soft":
            raise UsageError(
                "--cflags has -mfloat-abi=soft, but this tree uses the floating-point unit.\n"
                "  Leave that flag out, or generate a tree that does not."
            )
        return replace(core, hard_float=self.float_abi != "soft")

    def _last(self, prefix: str) -> str | None:
        values = [word.removeprefix(prefix) for word in self.words if word.startswith(prefix)]
        return values[-1] if values else None
