"""An interpreter of machine code that computes public values, and marks the others as secret.

It never knows the value of a secret, so whatever it finds holds for every possible value.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

from opaquegen.hil.cores import DEFAULT_CORE, Core
from opaquegen.hil.cores.thumb.decoder import Undecodable
from opaquegen.hil.cores.thumb.instruction import DecodedInstruction, UnsupportedInstruction
from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FLAGS, FPU_REGISTERS
from opaquegen.hil.cores.thumb.tracking.arithmetic import HELPERS
from opaquegen.hil.image import Image
from opaquegen.hil.verify.secrets.blocks import CompiledBlock, compile_block
from opaquegen.hil.verify.secrets.memory import NOISE, SECRET, Stuck, TrackedMemory

RETURN = 0xFFFF_F000  # where the outermost call returns to; no Cortex-M can run code here
MAX_BLOCKS = 50_000_000

# What a snapshot saves. Three entries are not registers:
#   calls        the return addresses of the calls in progress, as nested pairs (innermost, rest)
#   lowest       the lowest that SP has been
#   body_lowest  None until the outermost function's first callee returns. That callee is the body,
#                which does the work. `lowest` then moves here, and restarts to measure the wipe.
_STATE = (*CORE_REGISTERS, *FPU_REGISTERS, *FLAGS, "calls", "lowest", "body_lowest")
_OUTERMOST = (None, None)
# Code built with -msingle-pic-base expects one of these to point to the global offset table.
_PIC_REGISTERS = ("r9", "r10")


@dataclass(frozen=True)
class Snapshot:
    registers: dict[str, Any]
    memory: dict[int, int]


class Processor:
    """Runs the code of `image` as `core` would, and notes each leak of a secret in `leaks`."""

    def __init__(self, image: Image, core: Core = DEFAULT_CORE) -> None:
        self._core = core
        self.memory = TrackedMemory(image.segments)
        self.leaks: dict[int, str] = {}  # instruction's address -> what depended on a secret there
        self.last_block = 0
        self.followed: dict[int, DecodedInstruction] = {}  # all that were reached, by address
        self.entry_sp = self.memory.stack.stop
        self._offset_table = image.offset_table
        self._guesses: dict[int, bool] = {}
        self._blocks: dict[int, CompiledBlock] = {}
        # The globals of the translated code: the registers, and the functions that it calls.
        # `hil.cores.thumb.tracking.statements` lists what each must do.
        self.registers: dict[str, Any] = {helper.__name__: helper for helper in HELPERS}
        self.registers.update(
            memory=self.memory,
            executed=0,
            load=self._load,
            store=self._store,
            bad_address=self._bad_address,
            leaked=self._leaked,
            guess=self._guess,
            jump=self.jump,
            stack_grew=self._stack_grew,
        )

    def prepare_call(self, arguments: list[int]) -> None:
        """Set up a call as the procedure call standard does, on a stack that holds no secret."""
        stack = self.memory.stack
        for address in [address for address in self.memory if address in stack]:
            del self.memory[address]
        self.entry_sp = sp = stack.stop - 4 * len(arguments) - 4 & ~7
        self.memory.update({sp + 4 * i: word for i, word in enumerate(arguments[4:])})
        self.registers.update(dict.fromkeys(CORE_REGISTERS + FPU_REGISTERS, NOISE))
        self.registers.update(dict.fromkeys(FLAGS, 0))
        if self._offset_table is not None:
            self.registers.update(dict.fromkeys(_PIC_REGISTERS, self._offset_table))
        self.registers.update(zip(CORE_REGISTERS[:4], arguments, strict=False))
        self.registers.update(sp=sp, lr=RETURN | 1, calls=_OUTERMOST, lowest=sp, body_lowest=None)

    def run(self, address: int, stops: Container[int]) -> int:
        """Run from `address` until one of the addresses in `stops` is reached, and return it.

        Pass the same `stops` each time: an address that has once been run is not tested again.
        """
        blocks = self._blocks
        for _ in range(MAX_BLOCKS):
            block = blocks.get(address)
            if block is None:
                if address in stops:
                    return address
                block = blocks[address] = self._compile(address)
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
        """The instruction at `address`, in assembler syntax."""
        return str(next(self._core.decode(self.memory.initial_bytes, address)))

    def jump(self, here: int, target: int) -> int:
        """The address at which an indirect branch continues. A return also ends its call."""
        if target < 0:
            self.leaks[here] = "a branch"
            raise Stuck("it jumps to a secret address")
        target &= ~1
        registers = self.registers
        innermost, outer = registers["calls"]
        # ARMv6-M code also uses BL as a far jump, which leaves a call here that never returns.
        while target != innermost and outer is not None:
            innermost, outer = outer
        if target == innermost:
            registers["calls"] = outer
            if outer is _OUTERMOST and registers["body_lowest"] is None:
                registers.update(body_lowest=registers["lowest"], lowest=registers["sp"])
        return target

    def _compile(self, address: int) -> CompiledBlock:
        self.last_block = address  # so that a failure is reported in the right function
        try:
            return compile_block(self._core, self._noted_from(address), self.registers)
        except (Undecodable, UnsupportedInstruction) as reason:
            raise Stuck(reason) from reason

    def _noted_from(self, address: int) -> Iterator[DecodedInstruction]:
        for instruction in self._core.decode(self.memory.initial_bytes, address):
            self.followed[instruction.address] = instruction
            yield instruction

    @property
    def _visible_memory(self) -> TrackedMemory:
        """The memory that the translated code uses. `summaries` swaps it while it records."""
        memory: TrackedMemory = self.registers["memory"]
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

    def _leaked(self, here: int, what: str) -> None:
        self.leaks[here] = what

    def _guess(self, here: int) -> bool:
        """Note a branch on a secret, and choose a way so that later leaks are found too.

        The choice alternates, so that a loop on a secret condition comes to an end.
        """
        self.leaks.setdefault(here, "a branch")
        self._guesses[here] = not self._guesses.get(here, True)
        return self._guesses[here]

    def _stack_grew(self, here: int, sp: int) -> int:
        if sp < 0:
            self._bad_address(here, sp)
        if sp not in self.memory.stack:
            raise Stuck(f"its stack pointer leaves the {len(self.memory.stack):,} bytes provided")
        return sp
