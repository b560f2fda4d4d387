"""What an instruction costs on a Cortex-M4 at zero wait states.

The base prices are those of Arm's Technical Reference Manual, section 3.3. The write-buffer and
fetch stalls follow Thomas Pornin's notes on Cortex-M4 assembly. Wait states, interrupts and
unaligned data are left out. An instruction that an IT block skips is priced as if it ran, unless
it is a branch, and a division is priced at its slowest.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from typing import Any

from capstone import CS_ARCH_ARM, CS_MODE_MCLASS, CS_MODE_THUMB, Cs
from capstone import arm_const as arm

_READS = ("ldr", "ldm", "pop", "vldr", "vldm", "vpop")
_WRITES = ("str", "stm", "push", "vstr", "vstm", "vpush")
_SLOWEST_DIVISION = 12

# The pipeline refills sooner when a branch's target is known earlier.
_REFILL_IMMEDIATE, _REFILL_REGISTER, _REFILL_LOADED = 1, 2, 3


class Kind(Enum):
    DATA = auto()
    LOAD = auto()
    STORE = auto()
    BUFFERED_STORE = auto()  # STR with an immediate offset, which ends in the background
    BURST = auto()  # a load or store of several words
    IF_THEN = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Instruction:
    address: int
    size: int
    conditional: bool
    kind: Kind = Kind.DATA
    cycles: int = 1  # with no neighbour helping or hindering
    refill: int = 0  # added when it branches
    results: frozenset[int] = frozenset()
    pointers: frozenset[int] = frozenset()  # the registers that form its memory address
    stack_growth: int | None = 0  # in bytes; None when it depends on a register

    @property
    def end(self) -> int:
        return self.address + self.size

    @property
    def needs_two_fetches(self) -> bool:
        return self.size == 4 and self.address % 4 != 0


def decode(code: bytes, address: int) -> list[Instruction]:
    """The instructions of `code`, up to the first that is not valid Thumb-2."""
    return [_classify(instruction) for instruction in _disassembler().disasm(code, address)]


def cycles_after(previous: Instruction, current: Instruction) -> int:
    """The cost of `current` when it directly follows `previous`."""
    if current.kind is Kind.IF_THEN:
        return 0 if previous.size == 2 else 1  # folded into a 16-bit instruction
    if not current.pointers:
        return current.cycles
    fetch_stall = current.kind is Kind.LOAD and current.needs_two_fetches
    waits_for_pointer = not previous.results.isdisjoint(current.pointers)
    single = current.kind is not Kind.BURST and not current.refill
    if previous.kind is Kind.LOAD and single and not waits_for_pointer:
        return 1 + fetch_stall  # its address phase overlaps the load's data phase
    pointer_stall = previous.kind is Kind.DATA and waits_for_pointer
    buffer_stall = previous.kind is Kind.BUFFERED_STORE
    return current.cycles + fetch_stall + pointer_stall + buffer_stall


@cache
def _disassembler() -> Any:
    disassembler = Cs(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS)
    disassembler.detail = True
    return disassembler


def _classify(decoded: Any) -> Instruction:
    name = decoded.insn_name()
    conditional = name in ("cbz", "cbnz") or decoded.cc not in (arm.ARM_CC_AL, arm.ARM_CC_INVALID)
    plain = Instruction(decoded.address, decoded.size, conditional)
    if name.startswith(_READS + _WRITES):
        return _memory_access(decoded, plain)
    results = frozenset(decoded.regs_access()[1]) - {arm.ARM_REG_CPSR}
    if name in ("b", "bl", "cbz", "cbnz"):
        return replace(plain, kind=Kind.OTHER, refill=_REFILL_IMMEDIATE)
    if name in ("tbb", "tbh"):
        return replace(plain, kind=Kind.OTHER, cycles=3, refill=_REFILL_LOADED)
    if name in ("bx", "blx") or arm.ARM_REG_PC in results:
        return replace(plain, kind=Kind.OTHER, refill=_REFILL_REGISTER)
    if name == "it":
        return replace(plain, kind=Kind.IF_THEN)
    if name in ("udiv", "sdiv"):
        return replace(plain, kind=Kind.OTHER, cycles=_SLOWEST_DIVISION)
    moves_a_pair = name == "vmov" and len(_registers(decoded)) > 2
    growth = _explicit_stack_growth(decoded) if arm.ARM_REG_SP in results else 0
    return replace(plain, cycles=1 + moves_a_pair, results=results, stack_growth=growth)


def _memory_access(decoded: Any, plain: Instruction) -> Instruction:
    name, moved = decoded.insn_name(), _registers(decoded)
    reads, implies_sp = name.startswith(_READS), name.endswith(("push", "pop"))
    memory = [operand.mem for operand in decoded.operands if operand.type == arm.ARM_OP_MEM]
    if memory:
        pointers = {memory[0].base, memory[0].index} - {arm.ARM_REG_INVALID}
    else:
        pointers = {arm.ARM_REG_SP if implies_sp else moved.pop(0)}
    words = len(moved) + sum(arm.ARM_REG_D0 <= register <= arm.ARM_REG_D31 for register in moved)

    if words > 1:
        kind = Kind.BURST
    elif reads:
        kind = Kind.LOAD
    else:
        kind = Kind.STORE if len(pointers) > 1 or name.startswith("v") else Kind.BUFFERED_STORE

    growth: int | None = 0
    if reads and arm.ARM_REG_SP in moved:
        growth = None
    elif arm.ARM_REG_SP in pointers and memory and decoded.writeback:
        growth = -memory[0].disp - sum(_immediates(decoded))
    elif arm.ARM_REG_SP in pointers and (implies_sp or decoded.writeback):
        growth = 4 * words if name.endswith(("push", "db")) else -4 * words

    return replace(
        plain,
        kind=kind,
        cycles=1 if kind is Kind.BUFFERED_STORE else 1 + words,
        refill=_REFILL_LOADED if reads and arm.ARM_REG_PC in moved else 0,
        results=frozenset(moved if reads else ()),
        pointers=frozenset(pointers),
        stack_growth=growth,
    )


def _explicit_stack_growth(decoded: Any) -> int | None:
    sign = {"sub": 1, "add": -1}.get(decoded.insn_name()[:3])
    if sign is None or set(_registers(decoded)) != {arm.ARM_REG_SP}:
        return None
    return sign * sum(_immediates(decoded))


def _registers(decoded: Any) -> list[int]:
    return [operand.reg for operand in decoded.operands if operand.type == arm.ARM_OP_REG]


def _immediates(decoded: Any) -> list[int]:
    return [operand.imm for operand in decoded.operands if operand.type == arm.ARM_OP_IMM]
