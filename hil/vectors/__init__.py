"""Turns a file of test vectors, or of saved failures, into cases. Private."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from opaquegen.errors import UsageError
from opaquegen.hil.kit.case import Case
from opaquegen.hil.kit.catalog import Catalog
from opaquegen.hil.kit.document import Node, Unsupported, read_document
from opaquegen.hil.kit.suite import Suite, VectorFormat
from opaquegen.hil.suites import SUITES
from opaquegen.hil.vectors import replay


@dataclass
class VectorFile:
    cases: list[Case] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    seed: int | None = None  # of the run that saved these failures
    parts: list[str] = field(default_factory=list)  # that a tree needs for these cases


def read_vectors(path: Path, suites: Catalog = SUITES) -> VectorFile:
    """Check the whole file before anything is built or flashed."""
    try:
        return _interpret(read_document(path), suites)
    except UsageError as error:
        raise UsageError(f"cannot use {path}: {error}") from None


def _interpret(document: Node, suites: Catalog) -> VectorFile:
    if document.has("format"):
        seed = document["seed"].number() if document.has("seed") else None
        cases, parts = replay.read(document, suites)
        return VectorFile(cases, seed=seed, parts=parts)
    if not isinstance(document.value, list):
        raise document.error(
            "must be a list of entries, like the CFRG's for OPAQUE and the OPRF, or saved failures"
        )
    found = VectorFile()
    for entry in document.entries():
        suite, vector_format = _format_of(entry)
        try:
            found.cases += vector_format.cases(entry)
            found.parts += suite.parts
        except Unsupported as reason:
            found.skipped[str(reason)] += 1
    return found


def _format_of(entry: Node) -> tuple[Suite, VectorFormat]:
    formats = [(suite, each) for suite in SUITES for each in suite.vector_formats]
    for suite, each in formats:
        if any(map(entry.has, each.keys)):
            return suite, each
    kinds = (f'{each.title}, which has "{each.keys[0]}"' for _, each in formats)
    raise entry.error(f"is neither {', nor '.join(kinds)}")
