"""The Cortex-M4 targets, which join this folder's emitter and prover."""

from collections.abc import Iterable
from dataclasses import dataclass

from opaquegen.codegen.fields import P25519, Field
from opaquegen.codegen.formulas.library import Module
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.formulas.program import Program
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.obligations import Obligation
from opaquegen.codegen.render import Files, render_template
from opaquegen.codegen.targets.arm.convention import aapcs
from opaquegen.codegen.targets.arm.target import ThumbTarget
from opaquegen.codegen.targets.armv7em.chaining import plan
from opaquegen.codegen.targets.armv7em.convention import fits_accumulator
from opaquegen.codegen.targets.armv7em.emitter import formula_printer
from opaquegen.codegen.targets.armv7em.emitter.compiler import compile_routine
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.codegen.targets.armv7em.emitter.printer import assembly
from opaquegen.codegen.targets.armv7em.kernels import KERNELS, Variant
from opaquegen.codegen.targets.armv7em.linkage import chained_routines, wrappers
from opaquegen.codegen.targets.armv7em.prover.obligations import (
    field_obligations,
    routine_obligation,
)
from opaquegen.codegen.targets.armv7em.prover.transforms.obligation import transform_obligation
from opaquegen.codegen.targets.armv7em.transforms.function import transform_files
from opaquegen.codegen.targets.target import RoutineGroup
from opaquegen.codegen.transforms.definition import Transform


@dataclass(frozen=True)
class Armv7em(ThumbTarget):
    home = "armv7em"

    def prints_formulas(self, *, small: bool, field: Field = P25519) -> bool:
        """Chaining routines through registers is fastest, but calls from C take half the flash."""
        return not small and fits_accumulator(field.words)

    def slot_count(self, program: Program) -> int:
        return max(super().slot_count(program), plan(program).storage.slot_count)

    def formula_files(self, module: Module) -> Files:
        words = module.field.words
        constants = [formula_printer.constant_definition(c, words) for c in module.constants]
        functions = [
            formula_printer.definition(program, self.reserved) for program in module.programs
        ]
        text = render_template("armv7em/formulas.S", module=module, texts=constants + functions)
        return {f"src/{module.stem}.S": text}

    def field_routine_files(self, linkage: Linkage) -> Files:
        field = linkage.field
        compiled = compiled_field_routines(field, self.fpu, self.reserved)
        if chained := fits_accumulator(field.words):
            functions = [assembly(compiled[name]) for name in chained_routines(linkage)]
            functions += [formula_printer.definition(w, self.reserved) for w in wrappers(linkage)]
        else:
            functions = [assembly(compiled[name], field.c_type) for name in linkage.callable_from_c]
        text = render_template(
            "armv7em/field_routines.S", field=field, functions=functions, chained=chained
        )
        return {f"src/{field.stem}_routines.S": text}

    def routine_files(self, group: RoutineGroup) -> Files:
        compiled = (
            compile_routine(r, aapcs(r.contract, self.reserved), self.fpu) for r in group.routines
        )
        text = render_template("armv7em/routines.S", group=group, functions=map(assembly, compiled))
        return {f"src/{group.stem}.S": text}

    def kernel_files(self, kernel: str, *, small: bool) -> Files | None:
        if (found := KERNELS.get(kernel)) is None:
            return None
        context = found.context(Variant(small, self.fpu, self.reserved))
        return self.render(found.path, small=small, **context)

    def transform_files(self, transform: Transform) -> Files:
        return transform_files(transform, self.reserved)

    def transform_code_obligations(self, transform: Transform, code: Code) -> Iterable[Obligation]:
        return [transform_obligation(transform, code, self.reserved)]

    def field_code_obligations(self, linkage: Linkage, code: Code) -> Iterable[Obligation]:
        if fits_accumulator(linkage.field.words):
            return field_obligations(linkage, code, self.fpu, self.reserved)
        routines = [linkage.field.routines()[name] for name in linkage.callable_from_c]
        return self.routine_code_obligations(RoutineGroup("", "", routines), code)

    def routine_code_obligations(self, group: RoutineGroup, code: Code) -> Iterable[Obligation]:
        for contract in (routine.contract for routine in group.routines):
            prover = group.prover_for(contract)
            yield routine_obligation(
                code, contract, aapcs(contract, self.reserved), self.fpu, prover
            )


CORTEX_M4 = Armv7em("cortex-m4", core="cortex-m4")
CORTEX_M4F = Armv7em("cortex-m4f", core="cortex-m4f", fpu=True)
