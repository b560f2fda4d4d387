"""The Cortex-M23. It has the Cortex-M0+'s instructions, and adds division among a few others."""

from unicorn import arm_const

from opaquegen.hil.cores.core import UNPRICED, Core
from opaquegen.hil.cores.thumb.architectures import ARMV8M_BASELINE

CORE = Core(
    name="cortex-m23",
    mcpu="cortex-m23",
    architecture=ARMV8M_BASELINE,
    unicorn_model=arm_const.UC_CPU_ARM_CORTEX_M33,  # Unicorn has no M23, and this runs its code
    cpuid=0x411C_D200,
    has_dwt=False,
    prices=UNPRICED,
    variable_time=dict.fromkeys(("udiv", "sdiv"), "a division"),
)
