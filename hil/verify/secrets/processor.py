"""A Cortex-M4 that computes with public values and only tracks secret ones.

Since it never knows a secret's value, whatever it finds holds for every value.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from opaquegen.hil.image import Image
from opaquegen.hil.verify.secrets.arithmetic import HELPERS
from opaquegen.hil.verify.secrets.blocks import Block, compile_block
from opaquegen.hil.verify.secrets.decoding import instructions_from
from opaquegen.hil.verify.secrets.memory import NOISE, SECRET, STACK, Memory, Stuck
from opaquegen.hil.verify.secrets.statements import CORE_REGISTERS, FLAGS, FPU_REGISTERS

RETURN = 0x3EFF_FF00  # where the outermost call returns to
MAX_BLOCKS = 50_000_000

# Besides registers: `calls` is a linked list of return addresses, `lowest` the lowest stack
# pointer, and `body_lowest` what that was when the first callee returned.
_STATE = (*CORE_REGISTERS, *FPU_REGISTERS, *FLAGS, "calls", "lowest", "body_lowest")
_OUTERMOST = (None, None)


@dataclass(frozen=True)
class Snapshot:
    registers: dict[str, Any]
    memory: dict[int, int]


class Processor:
    def __init__(self, image: Image) -> None:
        self.memory = Memory(image.segments)
        self.leaks: dict[int, str] = {}  # instruction's address -> what depended on a secret there
        self.last_block = 0
        self.entry_sp = STACK.stop
        self._guesses: dict[int, bool] = {}
        self._blocks: dict[int, Block] = {}
        # The globals of the translated code: the registers, and what that code calls.
        self.registers: dict[str, Any] = {helper.__name__: helper for helper in HELPERS}
        self.registers.update(
            memory=self.memory,
            executed=0,
            load=self._load,
            store=self._store,
            bad_address=self._bad_address,
            divided=self._divided,
            guess=self._guess,
            jump=self.jump,
            stack_grew=self._stack_grew,
        )

    def prepare_call(self, arguments: list[int]) -> None:
        """Set up a call as the procedure call standard does, on a stack that holds no secret."""
        for address in [address for address in self.memory if address in STACK]:
            del self.memory[address]
        self.entry_sp = sp = STACK.stop - 4 * len(arguments) - 4 & ~7
        self.memory.update({sp + 4 * i: word for i, word in enumerate(arguments[4:])})
        self.registers.update(dict.fromkeys(CORE_REGISTERS + FPU_REGISTERS, NOISE))
        self.registers.update(dict.fromkeys(FLAGS, 0))
        self.registers.update(zip(CORE_REGISTERS[:4], arguments, strict=False))
        self.registers.update(sp=sp, lr=RETURN | 1, calls=_OUTERMOST, lowest=sp, body_lowest=None)

    def run(self, address: int, stops: Container[int]) -> int:
        """Run from `address` to one of `stops`, and return that. The stops must never change."""
        blocks = self._blocks
        for _ in range(MAX_BLOCKS):
            block = blocks.get(address)
            if block is None:
                if address in stops:
                    return address
                self.last_block = address  # the culprit, should it hold an unknown instruction
                block = compile_block(instructions_from(self.memory, address), self.registers)
                blocks[address] = block
            self.last_block = address
            address = block()
        raise Stuck(f"it is still running after {MAX_BLOCKS:,} branches")

    def snapshot(self) -> Snapshot:
        return Snapshot({name: self.registers[name] for name in _STATE}, dict(self.memory))

    def restore(self, snapshot: Snapshot) -> None:
        self.registers.update(snapshot.registers)
        self.memory.clear()
        self.memory.update(snapshot.memory)

    def describe(self, address: int) -> str:
        return str(next(instructions_from(self.memory, address)))

    def jump(self, here: int, target: int) -> int:
        """Where an indirect branch leads, noting whether it is a return."""
        if target < 0:
            self.leaks[here] = "a branch"
            raise Stuck("it jumps to a secret address")
        target &= ~1
        registers = self.registers
        innermost, outer = registers["calls"]
        if target == innermost:
            registers["calls"] = outer
            if outer is _OUTERMOST and registers["body_lowest"] is None:
                registers.update(body_lowest=registers["lowest"], lowest=registers["sp"])
        return target

    @property
    def _visible_memory(self) -> Memory:
        """What the translated code sees: a recorder, while a summary is being made."""
        memory: Memory = self.registers["memory"]
        return memory

    def _load(self, here: int, address: int, size: int) -> int:
        if address < 0:
            return self._bad_address(here, address)
        return self._visible_memory.load(address, size)

    def _store(self, here: int, address: int, size: int, value: int) -> None:
        if address < 0:
            self._bad_address(here, address)
        else:
            self._visible_memory.store(address, size, value)

    def _bad_address(self, here: int, address: int) -> int:
        if address >= 0:
            raise Stuck(f"`{self.describe(here)}` needs an aligned address and gets {address:#x}")
        self.leaks[here] = "an address"
        return SECRET

    def _divided(self, here: int) -> None:
        self.leaks[here] = "a division"

    def _guess(self, here: int) -> bool:
        """Go on past a secret condition, each way in turn so that a loop on it ends."""
        self.leaks.setdefault(here, "a branch")
        self._guesses[here] = not self._guesses.get(here, True)
        return self._guesses[here]

    def _stack_grew(self, here: int, sp: int) -> int:
        if sp < 0:
            self._bad_address(here, sp)
        if sp not in STACK:
            raise Stuck(f"its stack pointer leaves the {len(STACK):,} bytes provided")
        return sp
