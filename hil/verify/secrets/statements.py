"""The former home of the registers' names, which `checker` still imports from here."""

from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FLAGS, FPU_REGISTERS

__all__ = ["CORE_REGISTERS", "FLAGS", "FPU_REGISTERS"]
