"""The Cortex-M0 target, which joins this folder's emitter and prover."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.proof.code import Code, ParsedInstruction
from opaquegen.codegen.proof.obligations import Obligation
from opaquegen.codegen.render import Files, render, render_template
from opaquegen.codegen.targets.arm.finishing import finished
from opaquegen.codegen.targets.arm.printer import function_text
from opaquegen.codegen.targets.arm.prover.listing import AssemblyText
from opaquegen.codegen.targets.arm.prover.syntax import parse
from opaquegen.codegen.targets.armv6m.emitter.compiler import compile_for_c, compile_subroutine
from opaquegen.codegen.targets.armv6m.prover import routine_obligation, subroutine_obligation
from opaquegen.codegen.targets.target import RoutineGroup, Target
from opaquegen.codegen.words.c_printer import Types
from opaquegen.codegen.words.program import Routine


@dataclass(frozen=True)
class Armv6m(Target):
    home = "armv6m"
    runs_on_host = False
    wipes_completely = True

    def prelude(self) -> Files:
        return self.render("src/og_assembly.h")

    def prints_formulas(self, *, small: bool) -> bool:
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
        functions = [function_text(each, str(each.listing), types) for each in compiled]
        return render_template("armv6m/routines.S", summary=summary, functions=functions)

    def entry_files(self, *, wipe: bool, **context: object) -> Files:
        markers = self.render("src/og_declassify.S")
        if not wipe:
            return markers | render("common", "src/og_wrappers.c", wipe=False, **context)
        return markers | self.render("src/og_entries.S", "src/og_wipe.c", **context)

    def finished(self, files: Files) -> Files:
        return finished(files, self.reserved)

    def read_assembly(self, files: Mapping[str, str]) -> Code:
        return AssemblyText(text for path, text in files.items() if path.endswith(".S"))

    def parse_instruction(self, text: str) -> ParsedInstruction:
        return parse(text)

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
