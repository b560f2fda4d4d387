"""The Cortex-M7. It has the Cortex-M4's instructions, and a pipeline and caches of its own."""

from unicorn import arm_const

from opaquegen.hil.cores.core import UNPRICED, Core, FloatingPointUnit
from opaquegen.hil.cores.thumb.architectures import ARMV7EM

CORE = Core(
    name="cortex-m7",
    mcpu="cortex-m7",
    architecture=ARMV7EM,
    unicorn_model=arm_const.UC_CPU_ARM_CORTEX_M7,
    cpuid=0x411F_C272,
    has_dwt=True,
    prices=UNPRICED,
    variable_time=dict.fromkeys(("udiv", "sdiv"), "a division"),
    fpu=FloatingPointUnit(mfpu="fpv5-sp-d16", zig_feature="fp_armv8d16sp", fp_arch_tags=(7, 8)),
    caveat=(
        "opaquegen has no timing model of the Cortex-M7. This verdict assumes that multiplications "
        "and conditional instructions take the same time for all values, so measure that on your "
        "chip. A data cache makes Argon2id's choice of block show in its timing, and a write-back "
        "cache can hold back the wipe of the RAM behind it."
    ),
)
