"""The Cortex-M0 and Cortex-M0+. Both run ARMv6-M, and they differ only in what a branch costs."""

from dataclasses import replace

from unicorn import arm_const

from opaquegen.hil.cores.core import Core
from opaquegen.hil.cores.cortex_m0.prices import prices_with_pipeline
from opaquegen.hil.cores.thumb.architectures import ARMV6M

M0 = Core(
    name="cortex-m0",
    mcpu="cortex-m0",
    architecture=ARMV6M,
    unicorn_model=arm_const.UC_CPU_ARM_CORTEX_M0,
    cpuid=0x410C_C200,
    has_dwt=False,
    prices=prices_with_pipeline(stages=3),
    variable_time={},  # there is no division, and MULS takes either always 1 cycle or always 32
)

# Unicorn has no model of the M0+. The M0's has the same instructions and the same faults.
M0_PLUS = replace(
    M0,
    name="cortex-m0plus",
    mcpu="cortex-m0plus",
    cpuid=0x410C_C601,
    relatives=("cortex-m0", "cortex-m1"),
    prices=prices_with_pipeline(stages=2),
)
