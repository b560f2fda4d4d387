"""Stands in for the application's hook, in a build with `-DOG_YIELD=name`.

The hook is never run, since it may touch hardware. Whether it is called needs no check here: a call
that depends on a secret is a branch that does.
"""

from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FLAGS, FPU_REGISTERS
from opaquegen.hil.image import Image
from opaquegen.hil.verify.secrets.memory import NOISE, Stuck
from opaquegen.hil.verify.secrets.processor import Processor

YIELD_POINT = "og_yield_point"

_HOOK_CALLER = "og_call_hook"  # does nothing but call the hook, whatever that is named
_SCRATCH = (*CORE_REGISTERS[:4], "r12", *FPU_REGISTERS[:16])
_NOTE = (
    "This build calls a hook. The hook itself was not run: it was taken to keep the calling "
    "convention, and to leave the library's memory alone."
)


class Hook:
    def __init__(self, image: Image, processor: Processor) -> None:
        self._processor = processor
        # Only a yield point in plain C has no such caller. Then its own start is as good a place.
        symbol = image.symbols.get(_HOOK_CALLER, image.symbols.get(YIELD_POINT))
        self.addresses = () if symbol is None else (symbol & ~1,)
        self.notes = [_NOTE] * len(self.addresses)
        self._exposed: dict[str, None] = {}

    def act_out(self) -> int:
        """Note the secrets that the hook is handed, and return from it to the address given."""
        processor, registers = self._processor, self._processor.registers
        if registers["sp"] % 8:
            raise Stuck("it calls the hook with a stack that is not 8-byte aligned")
        for name in (*CORE_REGISTERS, *FPU_REGISTERS, *FLAGS):
            if registers[name] < 0:
                self._exposed[name] = None
        registers.update(dict.fromkeys(_SCRATCH, NOISE))
        return processor.jump(processor.last_block, registers["lr"])

    def take_exposure(self) -> str | None:
        """Says which secrets the hook has been handed since the last time that this was asked."""
        names, self._exposed = list(self._exposed), {}
        if not names:
            return None
        message = (
            f"the hook is called with secrets in {', '.join(names)}, and may save them below the "
            "stack that is wiped"
        )
        if names == ["r9"]:
            message += ". With OG_YIELD_KEEPS_R9, compile the library with -ffixed-r9"
        return message
