"""A decoded instruction, as the cycle model, secret tracking and the stack analysis all see it."""

from dataclasses import dataclass

# In the order of their encodings, so flipping the low bit of an index gives the opposite condition.
CONDITIONS = ("eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le")

DIRECT_BRANCHES = ("b", "bl", "cbz", "cbnz")
_TABLE_BRANCHES = ("tbb", "tbh")
_BRANCHES = {*DIRECT_BRANCHES, *_TABLE_BRANCHES, "bx", "blx"}


@dataclass(frozen=True, slots=True)
class MemoryAccess:
    """A load or a store. Its lowest address is base + offset + (index << index_shift)."""

    loads: bool
    registers: tuple[str, ...]  # those that it transfers, 32 bits each, lowest address first
    base: str
    offset: int = 0
    index: str | None = None
    index_shift: int = 0
    base_step: int = 0  # what is added to the base register afterwards
    size: int = 4  # bytes for each register
    signed: bool = False
    needs_alignment: bool = False  # it faults, on every core, unless the address is word-aligned
    is_ordinary: bool = True  # False for the exclusive and unprivileged forms, as LDREX and LDRT


@dataclass(frozen=True, slots=True)
class DecodedInstruction:
    address: int
    size: int
    mnemonic: str  # without condition, width or data type: "add" for `addeq.w`
    operands: tuple[str, ...] = ()  # in assembler syntax, as "r0", "#4" or "[sp, #8]"
    condition: str = ""  # its own or that of its IT block; empty if it always runs
    results: tuple[str, ...] = ()  # the registers that it names as destinations
    access: MemoryAccess | None = None

    @property
    def end(self) -> int:
        """The address of the next instruction in memory."""
        return self.address + self.size

    @property
    def aligned_pc(self) -> int:
        """The value that PC has when it is the base of an address."""
        return self.address + 4 & ~3

    @property
    def is_if_then(self) -> bool:
        return self.mnemonic.rstrip("te") == "i"

    @property
    def is_branch(self) -> bool:
        """Whether it can change PC, as a jump, a call or a return."""
        return self.mnemonic in _BRANCHES or "pc" in self.results

    @property
    def is_call(self) -> bool:
        return self.mnemonic in ("bl", "blx")

    @property
    def is_table_branch(self) -> bool:
        return self.mnemonic in _TABLE_BRANCHES

    @property
    def is_conditional(self) -> bool:
        return bool(self.condition) or self.mnemonic in ("cbz", "cbnz")

    @property
    def target(self) -> int | None:
        """Where it branches to, if the instruction itself holds that address."""
        return immediate(self.operands[-1]) if self.mnemonic in DIRECT_BRANCHES else None

    @property
    def stack_growth(self) -> int | None:
        """By how many bytes it lowers SP. None if that depends on a register or on memory."""
        if "sp" not in self.results:
            return -self.access.base_step if self.access and self.access.base == "sp" else 0
        match self.mnemonic[:3], self.operands:
            case ("add" | "sub" as name, ("sp", by) | ("sp", "sp", by)) if by.startswith("#"):
                return immediate(by) if name == "sub" else -immediate(by)
        return None

    def __str__(self) -> str:
        return f"{self.mnemonic}{self.condition} {', '.join(self.operands)}".strip()


class UnsupportedInstruction(Exception):
    """An analysis met a valid instruction that it has no rule for."""

    def __init__(self, instruction: DecodedInstruction, reason: str = "is not supported") -> None:
        super().__init__(f"`{instruction}` at {instruction.address:#x} {reason}")


def immediate(operand: str) -> int:
    """The value of an operand such as "#-0x10"."""
    return int(operand[1:], 0)
