"""The processor cores that code can be built for, emulated on, timed on and checked for.

To add a core, describe it in a folder of its own and add it to `CORES`. What all Cortex-M cores
have in common, the Thumb instruction set, is in `thumb/`.
"""

from opaquegen.codegen.options import Options
from opaquegen.codegen.targets import TARGETS
from opaquegen.hil.cores import cortex_m0, cortex_m3, cortex_m4, cortex_m7, cortex_m23, cortex_m33
from opaquegen.hil.cores.core import Core

__all__ = ["CORES", "DEFAULT_CORE", "Core", "core_of"]

CORES = {
    core.name: core
    for core in (
        cortex_m0.M0_PLUS,
        cortex_m0.M0,
        cortex_m3.CORE,
        cortex_m4.SOFT_FLOAT,
        cortex_m4.HARD_FLOAT,
        cortex_m7.CORE,
        cortex_m23.CORE,
        cortex_m33.CORE,
    )
}
"""An image whose attributes name only an architecture is checked for its first core here."""

DEFAULT_CORE = cortex_m4.SOFT_FLOAT
"""The core that is assumed when no tree or board names one."""


def core_of(options: Options) -> Core:
    """The core that a tree with these options is meant for."""
    return CORES[TARGETS[options.target].core]
