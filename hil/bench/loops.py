"""Finds the loops of a call from the branches that it took, and the bytes of code in each.

A loop whose code outgrows the flash cache pays wait states on every turn, which the cycle model
leaves out. So `bench` reports those sizes beside the cycles.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from sympy.utilities.iterables import strongly_connected_components

from opaquegen.hil.cycles import Flow

Graph = Mapping[int, Iterable[int]]
"""For each block's address, those of the blocks that come next."""


@dataclass(frozen=True)
class Loop:
    address: int
    """Of its first block in memory."""

    code_size: int
    """The bytes of code that ran in it, with its inner loops and the functions that it calls."""

    cycles: int
    """An estimate of the cycles spent in it and its callees, but not in a loop within those."""


def find_loops(flow: Flow) -> list[Loop]:
    program = _Program(flow)
    return [
        Loop(min(blocks), program.code_size(blocks), program.own_cycles(blocks))
        for blocks in program.loops
    ]


class _Program:
    """The blocks that ran. In `_next`, a call leads straight to the block that it returns to."""

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._next: dict[int, set[int]] = defaultdict(set)
        self._calls: dict[int, Counter[int]] = defaultdict(Counter)  # by caller, then by callee
        self._runs: Counter[int] = Counter()
        self._entry_counts: Counter[int] = Counter()
        self._cycles_per_call: dict[int, float] = {}
        # ARMv6-M code also uses BL as a long jump, so a call is a BL that was returned to.
        returns_to = {
            block: last.end
            for block, last in flow.last_instructions.items()
            if last.is_call and last.end in flow.last_instructions
        }
        return_addresses = set(returns_to.values())
        for (source, target), count in flow.transitions.items():
            last = flow.last_instructions[source]
            self._runs[target] += count
            if source in returns_to:
                self._next[source].add(returns_to[source])
                self._calls[source][target] += count
                self._entry_counts[target] += count
            elif not (last.is_branch and last.target is None and target in return_addresses):
                self._next[source].add(target)
        self.loops = list(_nested_loops(set(flow.last_instructions), self._next))
        # An inner loop is listed after the loops around it, and so takes its blocks from them.
        self._innermost = {block: loop for loop in self.loops for block in loop}

    def code_size(self, loop: set[int]) -> int:
        callees = (callee for block in loop for callee in self._calls[block])
        blocks = loop | _reachable(callees, self._next, self._calls)
        ends = self._flow.last_instructions
        return len({byte for block in blocks for byte in range(block, ends[block].end)})

    def own_cycles(self, loop: set[int]) -> int:
        own = (block for block in loop if self._innermost[block] is loop)
        return round(sum(map(self._cycles_with_callees, own)))

    def _cycles_with_callees(self, block: int) -> float:
        calls = self._calls[block].items()
        return self._flow.cycles[block] + sum(n * self._average_call(entry) for entry, n in calls)

    def _average_call(self, entry: int) -> float:
        """The cycles of one call of a function, without those of its loops."""
        if entry not in self._cycles_per_call:
            self._cycles_per_call[entry] = sum(
                self._cycles_with_callees(block) / max(self._runs[block], self._entry_counts[entry])
                for block in _reachable([entry], self._next)
                if block not in self._innermost
            )
        return self._cycles_per_call[entry]


def _nested_loops(blocks: set[int], graph: Graph) -> Iterator[set[int]]:
    """Each set of blocks that can all reach each other, followed by the loops inside it."""
    edges = [(a, b) for a in blocks for b in graph.get(a, ()) if b in blocks]
    for component in map(set, strongly_connected_components((sorted(blocks), edges))):
        inside = [(a, b) for a, b in edges if a in component and b in component]
        if not inside:
            continue
        yield component
        # What still goes round once the way back to a loop's head is cut is an inner loop.
        heads = {b for a in graph if a not in component for b in graph[a] if b in component}
        heads = heads or {min(component)}
        cut = {a: set(graph[a]) - heads for a in component}
        yield from _nested_loops(component, cut)


def _reachable(starts: Iterable[int], *graphs: Graph) -> set[int]:
    found, pending = set(), list(starts)
    while pending:
        if (block := pending.pop()) not in found:
            found.add(block)
            pending += (target for graph in graphs for target in graph.get(block, ()))
    return found
