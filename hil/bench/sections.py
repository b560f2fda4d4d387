"""The sections of the benchmark, by the names that `--only` takes."""

from collections.abc import Callable, Sequence

from opaquegen.errors import UsageError
from opaquegen.hil.kit.catalog import Catalog
from opaquegen.hil.kit.meter import Meter
from opaquegen.hil.kit.recorder import BenchRow, Recorder
from opaquegen.hil.kit.suite import Section, Suite
from opaquegen.hil.suites import SUITES

_SUITE_OF = {suite.section.name: suite for suite in SUITES if suite.section}
_IN_ORDER = sorted((suite.section for suite in SUITES if suite.section), key=lambda s: s.last)

SECTIONS = {section.name: section for section in _IN_ORDER}


def _own(suites: Catalog) -> dict[str, Suite]:
    """By the names of their sections. An emitted folder's are not among `SECTIONS`."""
    return {suite.section.name: suite for suite in suites if suite.section}


def choose_sections(names: Sequence[str], suites: Catalog = SUITES) -> list[str]:
    """The named sections in their usual order. No name means all that `suites` have."""
    own = _own(suites)
    available = [name for name in dict.fromkeys([*SECTIONS, *own]) if name in own]
    for name in names:
        if name not in SECTIONS and name not in own:
            raise UsageError(f"unknown section {name!r}. Choose from: {', '.join(available)}.")
        suites.require((_SUITE_OF | own)[name].parts, f"the section {name}")
    if not available:
        raise UsageError("this tree has no part that `bench` measures. Generate it with more.")
    return [name for name in available if name in names or not names]


def section_named(name: str, suites: Catalog) -> Section:
    return next(suite.section for suite in suites if suite.section and suite.section.name == name)


def parts_measured(sections: Sequence[str], suites: Catalog = SUITES) -> list[str]:
    return [_own(suites)[name].name for name in sections]


def run_section(
    name: str, meter: Meter, progress: Callable[[str], object] = str, suites: Catalog = SUITES
) -> list[BenchRow]:
    recorder = Recorder(meter, SUITES.operations, progress)
    section_named(name, suites).run(recorder)
    return recorder.rows
