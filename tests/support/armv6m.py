"""Compiles word programs to ARMv6-M, and runs them on an emulated Cortex-M0+."""

from opaquegen.codegen.targets.armv6m.emitter.compiler import compile_for_c, compile_subroutine
from opaquegen.hil.cores import CORES
from support.builds import toolchain_or_skip
from support.routines import InEmulator, write_armv6m


def compiled_with_callees(routines, reserved=()):
    """The code of the routines and of their subroutines, by the routines' names."""
    callees = {callee for routine in routines for callee in routine.callees}
    compiled = [compile_subroutine(callee, reserved) for callee in callees]
    compiled += [compile_for_c(routine, reserved) for routine in routines]
    return {code.routine.name: code for code in sorted(compiled, key=lambda code: code.symbol)}


def on_cortex_m0plus(functions, folder, compiler=None):
    toolchain = toolchain_or_skip(compiler, core=CORES["cortex-m0plus"])
    return InEmulator(functions, folder, toolchain, write_armv6m)
