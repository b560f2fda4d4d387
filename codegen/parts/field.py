"""The field routines, and the formulas that are built from them."""

from collections.abc import Iterable

from opaquegen.codegen.fields.pseudo_mersenne.routines import field_routines
from opaquegen.codegen.formulas import c_printer
from opaquegen.codegen.formulas.bounds import describe
from opaquegen.codegen.formulas.library import Module, modules
from opaquegen.codegen.formulas.linkage import Linkage, tree_linkage
from opaquegen.codegen.formulas.program import Program
from opaquegen.codegen.options import Options
from opaquegen.codegen.proof.obligations import field_in_assembly, field_in_c, listing_of, require
from opaquegen.codegen.render import render, render_as
from opaquegen.codegen.targets.armv7em.emitter import formula_printer as thumb_printer
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.codegen.targets.armv7em.emitter.printer import assembly
from opaquegen.codegen.words.c_printer import c_comment, c_function, c_prototype


def _routine_files(options: Options, linkage: Linkage) -> dict[str, str]:
    modulus = linkage.modulus
    routines = [field_routines(modulus)[name] for name in linkage.callable_from_c]
    files = render(
        options,
        "src/field.h",
        "src/field.c",
        modulus=modulus,
        bounds=[describe(b, modulus) for b in (modulus.canonical, modulus.tight, modulus.loose)],
        declarations=[
            f"{c_comment(r.contract)}\n{c_prototype(r.contract, 'og_fe')};" for r in routines
        ],
        formulas_in_c=bool(linkage.in_c),
    )
    if not options.assembly:
        functions = [c_function(routine, "og_fe").rstrip() for routine in routines]
        return files | render(options, "src/field_routines.c", functions=functions)
    compiled = compiled_field_routines(modulus, options.fpu)
    functions = [assembly(compiled[name]).rstrip() for name in linkage.private]
    functions += map(thumb_printer.definition, linkage.wrappers)
    return files | render(options, "src/field_routines.S", functions=functions)


def _structures(programs: Iterable[Program]) -> list[str]:
    parameters = (p for program in programs for p in program.parameters if p.members[0].name)
    return list(dict.fromkeys(map(c_printer.structure_definition, parameters)))


def _module_files(options: Options, module: Module, in_assembly: bool) -> dict[str, str]:
    programs, words = module.programs, module.programs[0].modulus.words
    printer = thumb_printer if in_assembly else c_printer
    constants = {c.number: c for program in programs for c in program.constants}
    context = {
        "module": module,
        "structures": _structures(programs),
        "declarations": [c_printer.declaration(program) for program in programs],
        "constants": [printer.constant_definition(c, words) for c in constants.values()],
        "functions": [printer.definition(program) for program in programs],
        "calls_out": any(
            step.callee and step.callee.name not in [program.name for program in programs]
            for program in programs
            for step in program.steps
        ),
    }
    return {
        f"src/{module.stem}.{suffix}": render_as(options, f"src/formulas.{suffix}", **context)
        for suffix in ("h", "S" if in_assembly else "c")
    }


def field_files(options: Options, linkage: Linkage, grouped: Iterable[Module]) -> dict[str, str]:
    files = _routine_files(options, linkage)
    for module in grouped:
        files |= _module_files(options, module, in_assembly=bool(linkage.in_assembly))
    require(files, field_in_c(linkage), field_in_assembly(linkage, listing_of(files), options.fpu))
    return files


def build(options: Options) -> dict[str, str]:
    return field_files(options, tree_linkage(options), modules(options))
