"""The targets that a tree can be generated for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str
    core: str  # the core that `hil` builds the tree for, unless a board says otherwise
    runs_on_host: bool


TARGETS = {
    target.name: target
    for target in (
        Target("cortex-m4", "cortex-m4", runs_on_host=False),
        Target("cortex-m4f", "cortex-m4f", runs_on_host=False),
        Target("portable", "cortex-m4", runs_on_host=True),
    )
}
