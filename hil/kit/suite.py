"""A suite: everything that `hil`, `bench` and `verify` know about one part of a tree."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.script import Script
from opaquegen.hil.kit.case import Case, RandomCase
from opaquegen.hil.kit.document import Node
from opaquegen.hil.kit.recorder import Recorder


@dataclass(frozen=True)
class Scenario:
    """A script in which every call succeeds. A suite's scenarios reach all its public functions.

    The secret checker follows each call, and tests build on the same scenarios.
    """

    name: str
    script: Script
    misalignment: int = 1
    """How far past a word boundary the secret checker puts each byte buffer."""
    mirrored: bool = False
    """Whether both parties make the same calls, so that following the first is enough."""
    strings: tuple[str, ...] = ()
    """For an exchange: the script's keyword arguments that take bytes of any length."""
    has_secrets: bool = True
    """False if none of its functions has any. The secret checker then need not even play it."""


@dataclass(frozen=True)
class Section:
    """A group of rows in `bench`. Its name is what `--only` takes."""

    name: str
    run: Callable[[Recorder], None]
    internals: str | None = None
    """A regular expression for the private symbols that it calls, which the linker must keep."""
    last: bool = False
    """Whether it goes below the sections of all other suites."""


@dataclass(frozen=True)
class VectorFormat:
    """One kind of entry in a file for `hil --vectors`."""

    title: str
    keys: tuple[str, ...]
    """An entry is of this kind if it has any of these."""
    cases: Callable[[Node], list[Case]]


@dataclass(frozen=True)
class Suite:
    name: str
    operations: Mapping[str, Operation]
    fixed_cases: Callable[[], Iterable[Case]] = tuple
    random_cases: Mapping[str, RandomCase] = field(default_factory=dict)
    scenarios: tuple[Scenario, ...] = ()
    section: Section | None = None
    vector_formats: tuple[VectorFormat, ...] = ()
    needs: tuple[str, ...] = ()
    """The parts that a tree must have for this suite, if not just the part with its name."""
    folder: Path | None = None
    """Where its C is. `*_bench.c` goes into benchmarks, and the rest into the test firmware.
    File names must differ from those of every other suite, and from a tree's."""

    @property
    def parts(self) -> tuple[str, ...]:
        return self.needs or (self.name,)

    @property
    def bench_sources(self) -> list[Path]:
        return sorted(self.folder.glob("*_bench.c")) if self.folder else []

    @property
    def firmware_files(self) -> list[Path]:
        """Sources and headers."""
        files = sorted(self.folder.glob("*.[ch]")) if self.folder else []
        return [path for path in files if path not in self.bench_sources]
