"""Writes one formula, with the field routines that it needs, as portable C and as assembly."""

import re
from pathlib import Path

from opaquegen.codegen.arithmetic import field_files, field_source_obligations
from opaquegen.codegen.formulas.library import Module
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.formulas.program import Program
from opaquegen.codegen.manifest import FORMULA
from opaquegen.codegen.options import Options
from opaquegen.codegen.output import write_tree
from opaquegen.codegen.proof.obligations import require
from opaquegen.codegen.render import Files, with_banners
from opaquegen.codegen.targets import Target
from opaquegen.codegen.targets.armv7em.target import CORTEX_M4
from opaquegen.codegen.targets.portable.target import PORTABLE
from opaquegen.errors import UsageError

# An emitted folder's files, such as formula.h, are included by users. So they keep the names that
# they were released with, which lack the prefix of a tree's files.
_FILE_PREFIX = re.compile(r"\bog_(?=\w+\.[chS]\b)")


def _check_names(program: Program) -> None:
    types = {p.type_name for p in program.parameters if p.members[0].name}
    for name in (program.name, *types):
        if f"{name}_".startswith(program.field.symbol("")) or program.name in types:
            raise UsageError(
                f"{program.origin}: the C name {name} is taken. Rename the function or dataclass."
            )


def _target_files(program: Program, target: Target) -> Files:
    modules = [Module("og_formula", "One formula over the field.", (program,))]
    if callee := next((step.callee for step in program.steps if step.callee), None):
        modules.append(Module("og_power_formulas", "A fixed power of a field element.", (callee,)))
    linkage = Linkage(program.field, tuple(modules), not target.prints_formulas(small=False))
    files = target.prelude() | field_files(target, linkage)
    files = with_banners(target.finished(files), "opaquegen analyze --emit")
    require(field_source_obligations(target, linkage))
    if code := target.read_assembly(files):
        require(target.field_code_obligations(linkage, code))
    return {
        path.replace("src/og_", f"{target.name}/", 1): _FILE_PREFIX.sub("", text)
        for path, text in files.items()
    }


def emit(program: Program, folder: Path) -> list[str]:
    _check_names(program)
    files = _target_files(program, PORTABLE) | _target_files(program, CORTEX_M4)
    write_tree(folder, Options(), files, FORMULA)
    return sorted(files)
