"""The targets that a tree can be generated for, with a folder for each instruction set."""

from opaquegen.codegen.targets.armv6m.target import CORTEX_M0
from opaquegen.codegen.targets.armv7em.target import CORTEX_M4, CORTEX_M4F
from opaquegen.codegen.targets.portable.target import PORTABLE
from opaquegen.codegen.targets.target import Target

__all__ = ["TARGETS", "Target"]

TARGETS: dict[str, Target] = {
    target.name: target for target in (CORTEX_M4, CORTEX_M4F, CORTEX_M0, PORTABLE)
}
