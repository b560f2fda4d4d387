"""Asks Z3 whether some bits can all be true. Each bit of an atom is a free variable to it."""

import re
from collections.abc import Iterable

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.symbolic.bits import NODES, Bit, Gate, cone

# In Z3's own units of work and not in seconds, so that a verdict is the same on every machine.
_MOST_WORK = 30_000_000


class Solver:
    def __init__(self) -> None:
        import z3  # slow to load, and many proofs never get here

        self._context, self._evaluate = z3.Context(), z3.Z3_eval_smtlib2_string
        self._ask(f"(set-option :rlimit {_MOST_WORK}) (set-option :produce-unsat-cores true)")
        self._ask("(set-logic QF_FD) (declare-const n0 Bool) (assert (not n0))")
        self.nodes: set[int] = set()
        """Those that it has been told about."""

    def add(self, facts: Iterable[Bit]) -> None:
        self._ask("".join(f"(assert {name})" for name in self._named(facts)))

    def allows(self, *bits: Bit) -> bool:
        """Whether these bits can be true together with the facts."""
        answer = self._ask(f"(check-sat-assuming ({' '.join(self._named(bits))}))").strip()
        if answer not in ("sat", "unsat"):
            raise Unproved("the solver gave up")
        return answer == "sat"

    def conflict(self) -> frozenset[Bit]:
        """Those of the bits that `allows` has just refused which are enough for it to refuse."""
        found = re.findall(r"(not )?n(\d+)", self._ask("(get-unsat-core)"))
        return frozenset(2 * int(node) + bool(negated) for negated, node in found)

    def values(self, nodes: Iterable[int]) -> dict[int, int]:
        """The nodes' values in the solution that `allows` has just found."""
        nodes = list(nodes)
        answers = self._ask("".join(f"(eval n{node} :completion true)" for node in nodes)).split()
        return {node: int(answer == "true") for node, answer in zip(nodes, answers, strict=True)}

    def _ask(self, commands: str) -> str:
        return str(self._evaluate(self._context.ref(), commands))

    def _named(self, bits: Iterable[Bit]) -> list[str]:
        bits = sorted(bits)
        lines = []
        for number in cone(bits):
            if number not in self.nodes:
                self.nodes.add(number)
                lines.append(f"(declare-const n{number} Bool)")
                if isinstance(gate := NODES[number], Gate):
                    inputs = " ".join(map(_name, sorted(gate.inputs)))
                    lines.append(f"(assert (= n{number} ({gate.operator} {inputs})))")
        self._ask("".join(lines))
        return [_name(bit) for bit in bits]


def _name(bit: Bit) -> str:
    return f"(not n{bit >> 1})" if bit & 1 else f"n{bit >> 1}"
