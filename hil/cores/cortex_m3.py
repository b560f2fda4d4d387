"""The Cortex-M3. Its long multiplications end early on small operands, but its MUL does not."""

from unicorn import arm_const

from opaquegen.hil.cores.core import UNPRICED, Core
from opaquegen.hil.cores.thumb.architectures import ARMV7M

CORE = Core(
    name="cortex-m3",
    mcpu="cortex-m3",
    architecture=ARMV7M,
    unicorn_model=arm_const.UC_CPU_ARM_CORTEX_M3,
    cpuid=0x412F_C231,
    has_dwt=True,
    prices=UNPRICED,
    variable_time={
        **dict.fromkeys(("udiv", "sdiv"), "a division"),
        **dict.fromkeys(("umull", "umlal", "smull", "smlal"), "the time of a long multiplication"),
    },
)
