"""How the assembly of earlier releases differs from what today's contracts describe.

`verify` holds an earlier release's tree to every contract that is not listed here. When a change
makes `tests/released/` fail to prove such a tree, add the symbols that it changed.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Differences:
    changed: frozenset[str] = frozenset()
    """Functions of that release whose contract has changed or gone. They can only be tested."""
    added: frozenset[str] = frozenset()
    """Functions that have a contract today, and that some trees of that release lack."""


DIFFERENCES_FROM = {"0.1.0": Differences()}
