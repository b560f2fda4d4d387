"""Prints the formulas and routines that a tree's parts list, and says what proves them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from opaquegen.codegen.fields import Field
from opaquegen.codegen.formulas import c_printer
from opaquegen.codegen.formulas.bounds import describe
from opaquegen.codegen.formulas.library import Module
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.obligations import Obligation, field_programs
from opaquegen.codegen.render import Files, render_template
from opaquegen.codegen.targets.target import RoutineGroup, Target
from opaquegen.codegen.transforms import c_printer as transform_printer
from opaquegen.codegen.transforms.definition import Transform
from opaquegen.codegen.words.c_printer import Types, c_comment, c_prototype
from opaquegen.codegen.words.program import Routine


@cache
def linkages(recipe: Recipe) -> tuple[Linkage, ...]:
    """The code of each field that the parts have formulas for."""
    modules: dict[Field, list[Module]] = defaultdict(list)
    groups = [group for part in recipe.parts for group in part.formulas(recipe)]
    for group in groups:
        called = [power for g in groups if g.field == group.field for power in g.templated_powers]
        modules[group.field].append(group.build(small=recipe.small, called=called))
    if len({field.prefix for field in modules}) < len(modules):
        raise ValueError("two fields of one tree have the same prefix, and so the same symbols")
    in_c = not recipe.target.prints_formulas(small=recipe.small)
    hot_in_assembly = recipe.target.prints_formulas(small=False)
    return tuple(Linkage(field, tuple(modules[field]), in_c, hot_in_assembly) for field in modules)


@cache
def routine_groups(recipe: Recipe) -> tuple[RoutineGroup, ...]:
    return tuple(group for part in recipe.parts for group in part.routines(recipe))


def transforms(recipe: Recipe) -> list[Transform]:
    return [transform for part in recipe.parts for transform in part.transforms]


def arithmetic_files(recipe: Recipe) -> Files:
    files: Files = {}
    for linkage in linkages(recipe):
        files |= field_files(recipe.target, linkage, in_tree=True)
    for group in routine_groups(recipe):
        declarations = [_declaration(routine, {}) for routine in group.routines]
        header = render_template("arithmetic/routines.h", group=group, declarations=declarations)
        files |= {f"src/{group.stem}.h": header} | recipe.target.routine_files(group)
    for transform in transforms(recipe):
        files |= transform_printer.header(transform) | recipe.target.transform_files(transform)
    return files


def source_obligations(recipe: Recipe) -> Iterator[Obligation]:
    """The proofs of what is printed as C. They read the programs that it is printed from."""
    for linkage in linkages(recipe):
        yield from field_source_obligations(recipe.target, linkage)
    for group in routine_groups(recipe):
        yield from recipe.target.routine_source_obligations(group)
    for part in recipe.parts:
        yield from part.obligations(recipe)


def code_obligations(recipe: Recipe, code: Code) -> Iterator[Obligation]:
    """The proofs of what is printed as assembly. `code` is its text, or its linked bytes."""
    for linkage in linkages(recipe):
        yield from recipe.target.field_code_obligations(linkage, code)
    for group in routine_groups(recipe):
        yield from recipe.target.routine_code_obligations(group, code)
    for transform in transforms(recipe):
        yield from recipe.target.transform_code_obligations(transform, code)


def field_source_obligations(target: Target, linkage: Linkage) -> Iterator[Obligation]:
    yield from target.field_source_obligations(linkage)
    yield from field_programs(linkage)


def field_files(target: Target, linkage: Linkage, *, in_tree: bool = False) -> Files:
    """The type, the routines and the formulas of one field. Only a tree has yield points."""
    field = linkage.field
    routines = [field.routines()[name] for name in linkage.callable_from_c]
    context = {
        "field": field,
        "bounds": [describe(bound, field) for bound in (field.canonical, field.tight, field.loose)],
        "declarations": [_declaration(routine, field.c_type) for routine in routines],
        "formulas_in_c": linkage.formulas_in_c,
        "yields": in_tree and linkage.formulas_in_c,
    }
    files = target.field_routine_files(linkage)
    for suffix in ("h", "c"):
        files[f"src/{field.stem}.{suffix}"] = render_template(
            f"arithmetic/field.{suffix}", **context
        )
    for index, module in enumerate(linkage.modules):
        in_c = linkage.prints_as_c(module)
        files |= _formula_header(module, linkage.modules[:index])
        files |= _formulas_in_c(module) if in_c else target.formula_files(module)
    return files


def _declaration(routine: Routine, types: Types) -> str:
    return f"{c_comment(routine.contract)}\n{c_prototype(routine.contract, types)};"


def _structures(module: Module) -> list[str]:
    """The C definitions of the structures that the module's formulas take and give."""
    parameters = (parameter for program in module.programs for parameter in program.parameters)
    texts = (text for p in parameters for text in c_printer.structure_definitions(p, module.field))
    return list(dict.fromkeys(texts))


def _formula_header(module: Module, earlier: Sequence[Module]) -> Files:
    """A structure is defined by the first module that uses it. Later ones include that header."""
    structures, includes = _structures(module), []
    for other in earlier:
        if shared := set(structures).intersection(_structures(other)):
            includes.append(other.stem)
            structures = [each for each in structures if each not in shared]
    text = render_template(
        "arithmetic/formulas.h",
        module=module,
        includes=includes,
        structures=structures,
        declarations=[c_printer.declaration(each) for each in (*module.programs, *module.declared)],
    )
    return {f"src/{module.stem}.h": text}


def _formulas_in_c(module: Module) -> Files:
    callees = {step.callee.name for p in module.programs for step in p.steps if step.callee}
    text = render_template(
        "arithmetic/formulas.c",
        module=module,
        constants=[c_printer.constant_definition(c, module.field) for c in module.constants],
        functions=[c_printer.definition(program) for program in module.programs],
        calls_out=bool(callees - {program.name for program in module.programs}),
    )
    return {f"src/{module.stem}.c": text}
