"""Turns a file of test vectors, or of saved failures, into cases. Private."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from opaquegen.errors import UsageError
from opaquegen.hil.runner.case import Case
from opaquegen.hil.vectors import opaque, oprf, replay
from opaquegen.hil.vectors.document import Node, Unsupported, read_document


@dataclass
class VectorFile:
    cases: list[Case] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    seed: int | None = None  # of the run that saved these failures


def read_vectors(path: Path) -> VectorFile:
    """Check the whole file before anything is built or flashed."""
    try:
        return _interpret(read_document(path))
    except UsageError as error:
        raise UsageError(f"cannot use {path}: {error}") from None


def _interpret(document: Node) -> VectorFile:
    if document.has("format"):
        seed = document["seed"].number() if document.has("seed") else None
        return VectorFile(replay.cases(document), seed=seed)
    if not isinstance(document.value, list):
        raise document.error(
            "must be a list of entries, like the CFRG's for OPAQUE and the OPRF, or saved failures"
        )
    found = VectorFile()
    for entry in document.entries():
        try:
            found.cases += _cases(entry)
        except Unsupported as reason:
            found.skipped[str(reason)] += 1
    return found


def _cases(entry: Node) -> list[Case]:
    if entry.has("config") or entry.has("inputs"):
        return [opaque.case(entry)]
    if entry.has("identifier") or entry.has("vectors"):
        return oprf.cases(entry)
    raise entry.error(
        'is neither an OPAQUE vector, which has "config", nor an OPRF suite, which has "identifier"'
    )
