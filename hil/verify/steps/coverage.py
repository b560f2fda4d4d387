"""Counts the bytes of a login's code that a proof has covered."""

from collections.abc import Iterable

from opaquegen.hil.cores.thumb.decoder import possible_long_branches
from opaquegen.hil.image import Image, Symbol
from opaquegen.hil.verify.steps.report import Share

_LOGIN = ("og_opaque_client_login_start", "og_opaque_client_login_finish")


def login_share(image: Image, covered: set[int]) -> Share | None:
    if not all(name in image.symbols for name in _LOGIN):
        return None
    functions = reachable(image, _LOGIN)
    missing = {each: len(set(each.extent) - covered) for each in functions}
    unproved: dict[str, int] = {}
    for function, count in sorted(missing.items(), key=lambda item: (-item[1], item[0].name)):
        if count:
            unproved[function.name] = unproved.get(function.name, 0) + count
    total = sum(function.size for function in functions)
    return Share(total - sum(missing.values()), total, unproved)


def reachable(image: Image, names: Iterable[str]) -> set[Symbol]:
    """These functions, and all that they call or jump to, directly or not."""
    by_start = {s.extent.start: s for s in image.definitions if s.kind == "STT_FUNC" and s.size}
    pending, found = [image.symbols[name] & ~1 for name in names], set()
    while pending:
        if (function := by_start.get(pending.pop())) and function not in found:
            found.add(function)
            start = function.extent.start
            branches = possible_long_branches(image.read(start, function.size), start)
            pending += (branch.target or 0 for branch in branches)
    return found
