"""Thumb-2 operations on values, before the values have registers."""

from dataclasses import dataclass, field
from enum import Enum, auto

from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK
from opaquegen.codegen.words.program import Step, Value

WORD_BYTES = WORD_BITS // 8


class Kind(Enum):
    DATA = auto()
    LOAD = auto()
    STORE = auto()


@dataclass(eq=False, slots=True)
class Operation:
    """Printed as its mnemonic, its outputs, its untied inputs, then its suffix.

    A store's first input is the word. A load or store goes through its `base`, which is its last
    input, or else to the spill slot of the value `spilled`.
    """

    mnemonic: str
    outputs: tuple[Value, ...]
    inputs: tuple[Value, ...] = ()
    suffix: str = ""  # a constant or a shift: "#38", "lsr #1"
    tied: int = 0  # so many leading inputs are overwritten by the outputs
    step: Step | None = None  # the step that it completes
    kind: Kind = Kind.DATA
    offset: int = 0
    spilled: Value | None = None

    @property
    def base(self) -> Value | None:
        return None if self.kind is Kind.DATA or self.spilled else self.inputs[-1]

    def reading(self, inputs: tuple[Value, ...]) -> "Operation":
        """The same operation on other copies of its inputs."""
        details = self.suffix, self.tied, self.step, self.kind, self.offset, self.spilled
        return Operation(self.mnemonic, self.outputs, inputs, *details)


@dataclass
class Code:
    """A routine's operations, and where their inputs come from."""

    entry: dict[Value, int] = field(default_factory=dict)  # the register that each starts in
    homes: dict[Value, tuple[Value, int]] = field(default_factory=dict)  # pointer and offset
    constants: dict[Value, int] = field(default_factory=dict)
    operations: list[Operation] = field(default_factory=list)
    exit: dict[Value, int] = field(default_factory=dict)  # the register that each must end in


def immediate(number: int) -> str:
    return f"#{number}" if number < 1 << 12 else f"#{number:#010x}"


def is_immediate(number: int) -> bool:
    """Whether a data instruction can hold the constant: a shifted byte, or a repeated one."""
    low_byte, second_byte = number & 0xFF, number >> 8 & 0xFF
    if number in (low_byte * 0x0001_0001, second_byte * 0x0100_0100, low_byte * 0x0101_0101):
        return True
    return number // (number & -number) <= 0xFF


def set_constant(value: Value, number: int) -> list[Operation]:
    """The operations that make `value` a constant. They leave the flags alone."""
    if is_immediate(number):
        return [Operation("mov", (value,), suffix=immediate(number))]
    if is_immediate(number ^ WORD_MASK):
        return [Operation("mvn", (value,), suffix=immediate(number ^ WORD_MASK))]
    high, low = divmod(number, 1 << 16)
    if not high:
        return [Operation("movw", (value,), suffix=f"#{low}")]
    low_half = Value(value.name)
    return [
        Operation("movw", (low_half,), suffix=f"#{low:#06x}"),
        Operation("movt", (value,), (low_half,), suffix=f"#{high:#06x}", tied=1),
    ]
