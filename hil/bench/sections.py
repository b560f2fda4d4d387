"""The benchmarks, by the names that `--only` takes."""

from collections.abc import Callable, Sequence

from opaquegen.errors import UsageError
from opaquegen.hil.bench import protocols, routines
from opaquegen.hil.bench.meter import Meter
from opaquegen.hil.bench.recorder import Recorder, Row

SECTIONS: dict[str, Callable[[Recorder], None]] = {
    "field": routines.field,
    "hash": routines.hashing,
    "scalar": routines.scalars,
    "group": routines.group,
    "opaque": protocols.opaque,
    "x25519": routines.x25519,
    "cpace": protocols.cpace,
    "aucpace": protocols.aucpace,
    "argon2id": routines.argon2id,
}


def choose_sections(names: Sequence[str]) -> list[str]:
    """The named sections in their usual order. No name means all."""
    for name in names:
        if name not in SECTIONS:
            raise UsageError(f"unknown section {name!r}. Choose from: {', '.join(SECTIONS)}.")
    return [name for name in SECTIONS if name in names or not names]


def run_section(name: str, meter: Meter, progress: Callable[[str], object] = str) -> list[Row]:
    recorder = Recorder(meter, progress)
    SECTIONS[name](recorder)
    return recorder.rows
