"""The compiler's form of a routine before register allocation: operations on named values.

An operation records which mnemonic was chosen and which values flow through it. It has no spelling
and no width, since both depend on the registers. The emission pass makes an `Instruction` of it.
"""

from dataclasses import dataclass, field

from opaquegen.codegen.targets.armv7em.emitter.instructions import Access, Suffix, is_immediate
from opaquegen.codegen.words.contract import WORD_MASK
from opaquegen.codegen.words.program import Step, WordValue


@dataclass(eq=False, slots=True)
class ValueOperation:
    """One future instruction, with values where its registers will be.

    A store's first input is the word to store. A load or store takes its address from its last
    input, unless `spilled` is set. Then it uses that value's spill slot, which is placed later.
    """

    mnemonic: str
    outputs: tuple[WordValue, ...]
    inputs: tuple[WordValue, ...] = ()
    suffix: Suffix = None
    tied: int = 0  # how many of the first inputs share their registers with the outputs
    step: Step | None = None  # the step of the word program whose result it produces
    access: Access = Access.NONE
    offset: int = 0  # from the address, in bytes
    spilled: WordValue | None = None  # the value that it saves to, or reloads from, a spill slot

    @property
    def base(self) -> WordValue | None:
        """The pointer that it loads or stores through."""
        return None if self.access is Access.NONE or self.spilled else self.inputs[-1]

    def with_inputs(self, inputs: tuple[WordValue, ...]) -> "ValueOperation":
        # `dataclasses.replace` would be slower, and the search for product orders calls this often.
        details = self.suffix, self.tied, self.step, self.access, self.offset, self.spilled
        return ValueOperation(self.mnemonic, self.outputs, inputs, *details)


@dataclass
class RoutineBody:
    """A routine's operations, with where their inputs come from and where the result must go."""

    entry: dict[WordValue, int] = field(default_factory=dict)  # the register that each arrives in
    # For each word of an operand that is passed in memory: the operand's pointer, and the offset.
    homes: dict[WordValue, tuple[WordValue, int]] = field(default_factory=dict)
    constants: dict[WordValue, int] = field(default_factory=dict)  # the number that each stands for
    operations: list[ValueOperation] = field(default_factory=list)
    exit: dict[WordValue, int] = field(default_factory=dict)  # the register that each must end in


def set_constant(value: WordValue, number: int) -> list[ValueOperation]:
    """The operations that set `value` to `number`, without changing the flags."""
    if is_immediate(number):
        return [ValueOperation("mov", (value,), suffix=number)]
    if is_immediate(number ^ WORD_MASK):
        return [ValueOperation("mvn", (value,), suffix=number ^ WORD_MASK)]
    high, low = divmod(number, 1 << 16)
    if not high:
        return [ValueOperation("movw", (value,), suffix=low)]
    low_half = WordValue(value.name)
    return [
        ValueOperation("movw", (low_half,), suffix=low),
        ValueOperation("movt", (value,), (low_half,), suffix=high, tied=1),
    ]
