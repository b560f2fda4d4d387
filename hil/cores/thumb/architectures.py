"""The M-profile architectures: which Thumb instructions each has, and how an image names it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from opaquegen.hil.cores.thumb.instruction import DecodedInstruction


@dataclass(frozen=True)
class Architecture:
    name: str
    cpu_arch_tags: tuple[int, ...]
    """The values of the build attribute Tag_CPU_arch that compilers write for it."""
    has: Callable[[DecodedInstruction], bool] = field(repr=False)
    unaligned_access: bool
    """Whether a single load or store may have any address. If not, a misaligned one faults."""


_WIDE_IN_ARMV6M = {"bl", "mrs", "msr", "dmb", "dsb", "isb"}
_WIDE_IN_BASELINE = {"movw", "movt", "udiv", "sdiv", "clrex"}
_COMPARE_AND_BRANCH = {"cbz", "cbnz"}
# The DSP extension's instructions, by how their mnemonics start.
_DSP = (
    *("umaal", "sel", "pkh", "usad", "q", "uq", "uh", "sh", "ssat16", "usat16"),
    *("uadd", "usub", "uasx", "usax", "sadd", "ssub", "sasx", "ssax"),
    *("uxta", "sxta", "uxtb16", "sxtb16", "smm", "smua", "smus", "smls", "smlad", "smlald"),
    *("smulb", "smult", "smulw", "smlab", "smlat", "smlaw", "smlalb", "smlalt"),
)


def _in_armv6m(instruction: DecodedInstruction) -> bool:
    if instruction.mnemonic == "msr" and instruction.operands[0].endswith("g"):
        return False  # it writes the GE flags, which belong to the DSP extension
    if instruction.size == 4:
        return instruction.mnemonic in _WIDE_IN_ARMV6M
    return not instruction.is_if_then and instruction.mnemonic not in _COMPARE_AND_BRANCH


def _in_baseline(instruction: DecodedInstruction) -> bool:
    return (
        _in_armv6m(instruction)
        or instruction.mnemonic in _WIDE_IN_BASELINE | _COMPARE_AND_BRANCH
        or instruction.mnemonic.startswith(("ldrex", "strex"))
        or (instruction.mnemonic == "b" and not instruction.condition)
    )


def _in_armv7m(instruction: DecodedInstruction) -> bool:
    return not instruction.mnemonic.startswith((*_DSP, "v"))


def _any_known(_: DecodedInstruction) -> bool:
    """Not a lambda, since a core is pickled when it is sent to another process."""
    return True


ARMV6M = Architecture("ARMv6-M", (11, 12), _in_armv6m, unaligned_access=False)
ARMV8M_BASELINE = Architecture("ARMv8-M Baseline", (16,), _in_baseline, unaligned_access=False)
ARMV7M = Architecture("ARMv7-M", (10,), _in_armv7m, unaligned_access=True)
# These two have every instruction that the decoder knows.
ARMV7EM = Architecture("ARMv7E-M", (13,), _any_known, unaligned_access=True)
ARMV8M_MAINLINE = Architecture("ARMv8-M Mainline", (17,), _any_known, unaligned_access=True)
