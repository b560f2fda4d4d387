"""The target that prints everything as C."""

from collections.abc import Iterable
from dataclasses import dataclass

from opaquegen.codegen.fields import P25519, Field
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.proof.obligations import Obligation, word_program
from opaquegen.codegen.render import Files, render, render_template
from opaquegen.codegen.targets.target import RoutineGroup, Target
from opaquegen.codegen.words.c_printer import c_function
from opaquegen.codegen.words.program import Routine


@dataclass(frozen=True)
class Portable(Target):
    home = "portable"
    runs_on_host = True
    wipes_completely = False
    small_keeps_tables = True

    def prelude(self) -> Files:
        return self.render("src/og_words.h") | render("common", "src/og_product.h")

    def prints_formulas(self, *, small: bool, field: Field = P25519) -> bool:
        return False

    def field_routine_files(self, linkage: Linkage) -> Files:
        functions = [c_function(each, linkage.field.c_type) for each in _field_routines(linkage)]
        text = render_template(
            "portable/field_routines.c", field=linkage.field, functions=functions
        )
        return {f"src/{linkage.field.stem}_routines.c": text}

    def routine_files(self, group: RoutineGroup) -> Files:
        functions = [c_function(routine, {}) for routine in group.routines]
        text = render_template("portable/routines.c", group=group, functions=functions)
        return {f"src/{group.stem}.c": text}

    def entry_files(self, *, wipe: bool, **context: object) -> Files:
        wrappers = render("common", "src/og_wrappers.c", wipe=wipe, **context)
        return self.render("src/og_secret.c") | wrappers

    def field_source_obligations(self, linkage: Linkage) -> Iterable[Obligation]:
        return map(word_program, _field_routines(linkage))

    def routine_source_obligations(self, group: RoutineGroup) -> Iterable[Obligation]:
        return (word_program(each, group.prover_for(each.contract)) for each in group.routines)


def _field_routines(linkage: Linkage) -> list[Routine]:
    return [linkage.field.routines()[name] for name in linkage.callable_from_c]


PORTABLE = Portable("portable", core="cortex-m4")
