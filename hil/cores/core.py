"""Everything that the rest of `hil` needs to know about a processor core."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

import unicorn

from opaquegen.errors import UsageError
from opaquegen.hil.cores.thumb import decoder, tracking
from opaquegen.hil.cores.thumb.architectures import Architecture
from opaquegen.hil.cores.thumb.instruction import DecodedInstruction, UnsupportedInstruction
from opaquegen.hil.cores.thumb.tracking.statements import Statements


@dataclass(frozen=True)
class FloatingPointUnit:
    """What compilers call a floating-point unit."""

    mfpu: str  # the value of -mfpu, for GCC and Clang
    zig_feature: str  # Zig ignores -mfpu, and takes this as a suffix of -mcpu
    fp_arch_tags: tuple[int, ...]  # the values of the build attribute Tag_FP_arch for such a unit


@dataclass(frozen=True)
class CyclePrices:
    """A core's timing model. A branch that is not taken costs one cycle on every core."""

    cycles: Callable[[DecodedInstruction, DecodedInstruction | None], int]
    """The cost of an instruction, given the one before it (None after a taken branch)."""

    branch_penalty: Callable[[DecodedInstruction, DecodedInstruction | None], int]
    """The extra cost of taking a branch, given the instruction it reaches (None if unknown)."""


def _no_price(*_: DecodedInstruction | None) -> NoReturn:
    raise UsageError("opaquegen has no cycle model of this core. Measure it on a board.")


UNPRICED = CyclePrices(_no_price, _no_price)
"""The prices of a core that code can be checked for, but not timed on."""


@dataclass(frozen=True)
class Core:
    """A Cortex-M core, with the floating-point calling convention that code for it uses."""

    name: str
    mcpu: str  # the value of the compilers' -mcpu
    architecture: Architecture
    unicorn_model: int
    cpuid: int  # what its CPUID register reads
    has_dwt: bool  # whether it has the cycle counter of the Data Watchpoint and Trace unit
    prices: CyclePrices = field(repr=False)
    variable_time: Mapping[str, str] = field(hash=False)
    """The mnemonics whose time depends on their operands, each with what a report calls it."""

    fpu: FloatingPointUnit | None = None  # the unit that a hard-float build uses
    hard_float: bool = False
    relatives: tuple[str, ...] = ()
    """The -mcpu names of other cores with the same instructions and the same `variable_time`.

    A verdict on secrets holds for them too.
    """
    caveat: str = ""
    """What a verdict on timing has to assume about this core, as whole sentences."""

    def compiler_flags(self, compiler: str) -> list[str]:
        """The flags that make "gcc", "clang" or "zig" build for this core."""
        fpu = self.fpu if self.hard_float else None
        if compiler == "zig":
            target = "thumb-freestanding-eabihf" if fpu else "thumb-freestanding-eabi"
            cpu = self.mcpu.replace("-", "_") + (f"+{fpu.zig_feature}" if fpu else "")
            return ["-target", target, f"-mcpu={cpu}"]
        abi = ["-mfloat-abi=hard", f"-mfpu={fpu.mfpu}"] if fpu else ["-mfloat-abi=soft"]
        flags = [f"-mcpu={self.mcpu}", "-mthumb", *abi]
        return ["--target=arm-none-eabi", *flags] if compiler == "clang" else flags

    def new_cpu(self) -> Any:
        """A Unicorn CPU that emulates this core. It has no memory yet."""
        # With UC_MODE_MCLASS, Unicorn would ignore the model and emulate a Cortex-M33.
        cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        cpu.ctl_set_cpu_model(self.unicorn_model)
        return cpu

    def decode(self, read: decoder.CodeReader, address: int) -> Iterator[DecodedInstruction]:
        """The instructions from `address` on. Raises `Undecodable` on reaching anything else."""
        return decoder.decode(read, address)

    def require(self, instruction: DecodedInstruction) -> None:
        """Raise `UnsupportedInstruction` if this core would fault on the instruction."""
        if not self.architecture.has(instruction):
            reason = f"is not in {self.architecture.name}, so a {self.mcpu} cannot run it"
            raise UnsupportedInstruction(instruction, reason)

    def track(self, instruction: DecodedInstruction) -> Statements:
        """Python statements that run an instruction and follow secrets through it."""
        return tracking.translate(
            instruction, self.variable_time, self.architecture.unaligned_access
        )
