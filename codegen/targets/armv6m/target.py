"""The Cortex-M0 target, which joins this folder's emitter and prover."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from opaquegen.codegen.fields import P25519, Field
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.obligations import Obligation
from opaquegen.codegen.render import Files, render_template
from opaquegen.codegen.targets.arm.target import ThumbTarget
from opaquegen.codegen.targets.armv6m.emitter.compiler import compile_for_c, compile_subroutine
from opaquegen.codegen.targets.armv6m.prover import routine_obligation, subroutine_obligation
from opaquegen.codegen.targets.armv6m.sha512 import compression_files
from opaquegen.codegen.targets.target import RoutineGroup
from opaquegen.codegen.words.c_printer import Types
from opaquegen.codegen.words.program import Routine


@dataclass(frozen=True)
class Armv6m(ThumbTarget):
    home = "armv6m"
    has_long_multiply = False

    def prints_formulas(self, *, small: bool, field: Field = P25519) -> bool:
        """An element would fill all the low registers, so there is nothing to chain through."""
        return False

    def field_routine_files(self, linkage: Linkage) -> Files:
        field = linkage.field
        summary = (
            f"The field routines. {field.stem}.h defines the bounds canonical, tight and loose."
        )
        text = self._source(summary, _field_routines(linkage), field.c_type)
        return {f"src/{field.stem}_routines.S": text}

    def routine_files(self, group: RoutineGroup) -> Files:
        return {f"src/{group.stem}.S": self._source(group.summary, group.routines, {})}

    def _source(self, summary: str, routines: Sequence[Routine], types: Types) -> str:
        compiled = [compile_subroutine(each, self.reserved) for each in _subroutines(routines)]
        compiled += [compile_for_c(each, self.reserved) for each in routines]
        functions = [each.text(types) for each in compiled]
        return render_template("armv6m/routines.S", summary=summary, functions=functions)

    def kernel_files(self, kernel: str, *, small: bool) -> Files | None:
        return compression_files(self, small=small) if kernel == "sha512" else None

    def field_code_obligations(self, linkage: Linkage, code: Code) -> Iterable[Obligation]:
        return self.routine_code_obligations(RoutineGroup("", "", _field_routines(linkage)), code)

    def routine_code_obligations(self, group: RoutineGroup, code: Code) -> Iterator[Obligation]:
        for callee in _subroutines(group.routines):
            yield subroutine_obligation(code, callee.contract, self.reserved)
        for routine in group.routines:
            prover = group.prover_for(routine.contract)
            yield routine_obligation(code, routine, self.reserved, prover)


def _field_routines(linkage: Linkage) -> list[Routine]:
    return [linkage.field.narrow_routines()[name] for name in linkage.callable_from_c]


def _subroutines(routines: Sequence[Routine]) -> list[Routine]:
    return list(dict.fromkeys(callee for routine in routines for callee in routine.callees))


CORTEX_M0 = Armv6m("cortex-m0", core="cortex-m0plus")
