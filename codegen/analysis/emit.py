"""Writes one formula, with the field routines that it needs, as portable C and as assembly."""

from pathlib import Path

from opaquegen.codegen.formulas.library import Module
from opaquegen.codegen.formulas.linkage import link
from opaquegen.codegen.formulas.program import Program
from opaquegen.codegen.manifest import FORMULA
from opaquegen.codegen.options import Options
from opaquegen.codegen.output import write_tree
from opaquegen.codegen.parts import words
from opaquegen.codegen.parts.field import field_files
from opaquegen.codegen.render import render
from opaquegen.errors import UsageError


def _check_names(program: Program) -> None:
    types = {p.type_name for p in program.parameters if p.members[0].name}
    for name in (program.name, *types):
        if name == "og_fe" or name.startswith("og_fe_") or program.name in types:
            raise UsageError(
                f"{program.origin}: the C name {name} is taken. Rename the function or dataclass."
            )


def _target_files(program: Program, options: Options) -> dict[str, str]:
    modules = [Module("formula", "One formula over the field.", (program,))]
    if callee := next((step.callee for step in program.steps if step.callee), None):
        modules.append(Module("power_formulas", "A fixed power of a field element.", (callee,)))
    programs = [p for module in modules for p in module.programs]
    if options.assembly:
        linkage = link(program.modulus, (), programs, assembly=True)
        files = render(options, "src/assembly.h")
    else:
        linkage = link(program.modulus, programs, (), assembly=False)
        files = words.build(options)
    files |= field_files(options, linkage, modules)
    return {
        path.replace("src", options.target, 1): text.replace(
            options.command, "opaquegen analyze --emit", 1
        )
        for path, text in files.items()
    }


def emit(program: Program, folder: Path) -> list[str]:
    _check_names(program)
    files = _target_files(program, Options("portable")) | _target_files(
        program, Options("cortex-m4")
    )
    write_tree(folder, Options(), files, FORMULA)
    return sorted(files)
