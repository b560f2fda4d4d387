"""One field routine, opened up: its code, its register pressure and its proof."""

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.targets.arm.convention import InRegisters
from opaquegen.codegen.targets.arm.prover.listing import AssemblyText
from opaquegen.codegen.targets.arm.registers import PC, SP
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.codegen.targets.armv7em.emitter.printer import assembly
from opaquegen.codegen.targets.armv7em.prover.obligations import routine_obligation
from opaquegen.errors import CheckFailed, UsageError


class FieldRoutine:
    """A routine of the `cortex-m4` tree, by the name that `analyze` shows, such as "mul"."""

    def __init__(self, name: str) -> None:
        routines = compiled_field_routines(P25519, False)
        if not isinstance(name, str) or name not in routines:
            raise UsageError(f"no field routine is called {name!r}. Try: {', '.join(routines)}.")
        self._compiled = routines[name]
        self.cycles: int = self._compiled.cycles  # modelled, from entry through the return

    def assembly(self) -> str:
        return assembly(self._compiled)

    def register_pressure(self) -> list[tuple[str, int]]:
        """Each instruction, and how many registers hold a needed value just after it."""
        result = self._compiled.convention.result
        live = set(result.registers if isinstance(result, InRegisters) else ())
        pressure = []
        for instruction in reversed(self._compiled.instructions):
            pressure.append((str(instruction), len(live - {SP, PC})))
            live -= set(instruction.outputs)
            live |= set(instruction.inputs)
            if instruction.mnemonic in ("umaal", "umlal", "movt"):
                live |= set(instruction.outputs)  # these read what they write
            if instruction.base is not None:
                live.add(instruction.base)
        return pressure[::-1]

    def prove(self, assembly: str | None = None) -> str:
        """Prove the routine, or an edited copy of its text. Returns the claim that holds.

        Raises `CheckFailed` if it cannot be proved.
        """
        if not isinstance(assembly, str | None):
            raise UsageError(f"give the assembly as a str, not as {type(assembly).__name__}.")
        code = AssemblyText([self.assembly() if assembly is None else assembly])
        compiled = self._compiled
        obligation = routine_obligation(
            code, compiled.routine.contract, compiled.convention, fpu=False
        )
        if (reason := obligation.failure()) is not None:
            raise CheckFailed(f"cannot prove {obligation.symbol}: {reason}.")
        return obligation.claim
