"""Puts all of a file's mutants into one source, where a number chosen at run time turns one on.

A site is a piece of the original that has mutants. Its number is that of its first mutant.
"""

from collections import defaultdict
from collections.abc import Mapping

from tools.mutation.mutants import Mutant, SiteKind

ANYWHERE = 0
"""The site of a table's mutants. Every call counts as reaching it."""


def with_switches(source: bytes, mutants: Mapping[int, Mutant]) -> tuple[bytes, dict[int, int]]:
    """The new source, which needs `switches.h`, and the site of each mutant by its number."""
    by_site = defaultdict(list)
    for number, mutant in mutants.items():
        by_site[mutant.start, mutant.end, mutant.kind].append(number)

    # Text is only ever inserted. Where sites nest, the outer one opens first and closes last.
    insertions: list[tuple[int, int, int, str]] = []
    sites: dict[int, int] = {}
    for (start, end, kind), numbers in by_site.items():
        opening, closing = _around(kind, {number: mutants[number] for number in numbers})
        insertions += [(start, 1, -end, opening), (end, 0, -start, closing)]
        sites |= dict.fromkeys(numbers, ANYWHERE if kind is SiteKind.TABLE else numbers[0])

    pieces, done = [], 0
    for place, _, _, text in sorted(insertions):
        pieces += [source[done:place], text.encode()]
        done = place
    return b"".join([*pieces, source[done:]]), sites


def _around(kind: SiteKind, mutants: Mapping[int, Mutant]) -> tuple[str, str]:
    site = min(mutants)
    if kind is SiteKind.STATEMENT:
        return f"{{ if (!MUTATED_SITE({site})) ", " }"
    if kind is SiteKind.TABLE:
        return "", "".join(f" MUTABLE_BYTE({n}, {m.table}, {m.code});" for n, m in mutants.items())
    *others, last = mutants
    choices = "".join(f"mutant == {number} ? ({mutants[number].code}) : " for number in others)
    return f"(MUTATED_SITE({site}) ? {choices}({mutants[last].code}) : (", "))"
