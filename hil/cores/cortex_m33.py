"""The Cortex-M33. With its optional DSP extension, it runs the Cortex-M4's code."""

from unicorn import arm_const

from opaquegen.hil.cores.core import UNPRICED, Core, FloatingPointUnit
from opaquegen.hil.cores.thumb.architectures import ARMV8M_MAINLINE

CORE = Core(
    name="cortex-m33",
    mcpu="cortex-m33",
    architecture=ARMV8M_MAINLINE,
    unicorn_model=arm_const.UC_CPU_ARM_CORTEX_M33,
    cpuid=0x410F_D213,
    has_dwt=True,
    prices=UNPRICED,
    variable_time=dict.fromkeys(("udiv", "sdiv"), "a division"),
    fpu=FloatingPointUnit(mfpu="fpv5-sp-d16", zig_feature="fp_armv8d16sp", fp_arch_tags=(7, 8)),
    relatives=("cortex-m35p",),
    caveat=(
        "opaquegen has no timing model of the Cortex-M33. This verdict assumes that "
        "multiplications and conditional instructions take the same time for all values, so "
        "measure that on your chip. Secure code that a Non-secure interrupt preempts has more "
        "registers pushed than the figures for interrupts allow: up to 212 bytes."
    ),
)
