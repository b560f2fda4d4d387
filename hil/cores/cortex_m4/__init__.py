"""The Cortex-M4. Code for it may use the optional floating-point unit, or leave it alone."""

from dataclasses import replace

from unicorn import arm_const

from opaquegen.hil.cores.core import Core, CyclePrices, FloatingPointUnit
from opaquegen.hil.cores.cortex_m4 import prices
from opaquegen.hil.cores.thumb.architectures import ARMV7EM

SOFT_FLOAT = Core(
    name="cortex-m4",
    mcpu="cortex-m4",
    architecture=ARMV7EM,
    unicorn_model=arm_const.UC_CPU_ARM_CORTEX_M4,
    cpuid=0x410F_C241,
    has_dwt=True,
    prices=CyclePrices(prices.cycles, prices.branch_penalty),
    variable_time=dict.fromkeys(prices.DIVISIONS, "a division"),
    fpu=FloatingPointUnit(mfpu="fpv4-sp-d16", zig_feature="vfp4d16sp", fp_arch_tags=(5, 6)),
)

HARD_FLOAT = replace(SOFT_FLOAT, name="cortex-m4f", hard_float=True)
