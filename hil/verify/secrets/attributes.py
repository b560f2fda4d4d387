"""Decides which core an image is checked for, from the build attributes that its compiler wrote."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from opaquegen.errors import UsageError
from opaquegen.hil.cores import CORES, Core

_M_PROFILE = ord("M")
_ARMV8_1M = 21  # a value of Tag_CPU_arch
# Without a limit, pyelftools would read a damaged subsection of length zero for ever.
_MOST_PARTS = 16


@dataclass(frozen=True)
class Attributes:
    """Clang and a `.cpu` line in startup code name the core. GCC mostly names its architecture."""

    cpu_name: str = ""
    cpu_arch: int | None = None
    profile: int = _M_PROFILE
    fp_arch: int = 0  # zero if no code in the image may use an FPU

    @property
    def cores(self) -> list[Core]:
        """The cores that the image may be for, the likeliest first."""
        if self.profile != _M_PROFILE:
            return []
        fitting = [c for c in _distinct_cores() if self.cpu_arch in c.architecture.cpu_arch_tags]
        if self.cpu_name.startswith("cortex-"):
            named = [core for core in fitting if self.cpu_name == core.mcpu]
            return named or [core for core in fitting if self.cpu_name in core.relatives]
        with_that_fpu = [c for c in fitting if c.fpu and self.fp_arch in c.fpu.fp_arch_tags]
        # A Cortex-M7 also runs code for the Cortex-M4's FPU, so only later cores stay possible.
        return fitting[fitting.index(with_that_fpu[0]) :] if with_that_fpu else fitting

    @property
    def description(self) -> str:
        if self.cpu_name.startswith("cortex-"):
            return f"the {self.cpu_name}"
        if self.cpu_arch == _ARMV8_1M:
            return "ARMv8.1-M (a cortex-m55 or cortex-m85)"
        return self.cores[0].architecture.name if self.cores else f"the processor {self.cpu_name!r}"


def read_attributes(elf: Path) -> Attributes:
    """They are all empty if the image has none that can be read."""
    try:
        with elf.open("rb") as stream:
            tags = {
                attribute.tag: attribute.value
                for section in ELFFile(stream).iter_sections("SHT_ARM_ATTRIBUTES")
                for vendor in islice(section.iter_subsections(), _MOST_PARTS)
                if vendor["vendor_name"] == "aeabi"
                for scope in islice(vendor.iter_subsubsections(), _MOST_PARTS)
                for attribute in scope.iter_attributes()
            }
    except (ELFError, UnicodeDecodeError):
        return Attributes()
    return Attributes(
        cpu_name=_as_mcpu(tags.get("TAG_CPU_NAME", "")),
        cpu_arch=tags.get("TAG_CPU_ARCH"),
        profile=tags.get("TAG_CPU_ARCH_PROFILE") or _M_PROFILE,
        fp_arch=tags.get("TAG_FP_ARCH", 0),
    )


def _as_mcpu(name: str) -> str:
    """Spell a core as -mcpu does. For `.cpu cortex-m0plus`, GNU's assembler writes "Cortex-M0+"."""
    return name.lower().replace("m0+", "m0plus")


def core_named(name: str) -> Core:
    """The core for `--core NAME`."""
    wanted = _as_mcpu(name)
    relatives = (core for core in CORES.values() if wanted in core.relatives)
    if core := CORES.get(wanted) or next(relatives, None):
        return core
    raise UsageError(f"the core {name!r} is not supported. {_supported()}")


def choose_core(
    elf: Path, attributes: Attributes, named: Core | None, tree_core: Core | None
) -> tuple[Core, list[str]]:
    """The core to check an image for, and what the verdict has to say about that choice.

    `tree_core` is the core that the image's assembly was written for, if it has any.
    """
    possible, notes = attributes.cores, []
    if named:
        core = named
        if attributes.cpu_arch is not None and all(each.mcpu != core.mcpu for each in possible):
            notes.append(
                f"The image was built for {attributes.description}, but was checked for the "
                f"{core.mcpu}, as --core asks. The verdict holds only on that core."
            )
    elif possible:
        core = possible[0]
        notes += [
            f"The image's build attributes do not tell a {core.mcpu} from a {other.mcpu}. This "
            f"verdict does not hold for a {other.mcpu}: for that, pass --core {other.name}."
            for other in possible[1:]
            if other.mcpu not in core.relatives
        ]
    elif attributes.cpu_arch is not None:
        raise UsageError(
            f"{elf} is built for {attributes.description}, which is not supported. {_supported()}"
        )
    elif tree_core:
        core = tree_core
        notes.append(
            f"The image has no build attributes, so it was checked for the {core.mcpu}, which its "
            "assembly was written for. For another core, pass --core."
        )
    else:
        raise UsageError(
            f"{elf} has no build attributes to say which core it is for. Name that with --core. "
            f"{_supported()}"
        )
    if core.relatives:
        notes.append(f"The verdict also holds for the {' and the '.join(core.relatives)}.")
    return core, notes + [core.caveat] * bool(core.caveat)


def _distinct_cores() -> list[Core]:
    """Secret tracking is the same for both floating-point conventions, so one of them will do."""
    return [core for core in CORES.values() if not core.hard_float]


def _supported() -> str:
    names = {name: None for core in _distinct_cores() for name in (core.name, *core.relatives)}
    return f"These cores can be checked: {', '.join(names)}."
