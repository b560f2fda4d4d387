"""Discharges single contracts. Only the few files that they need are compiled."""

from opaquegen.codegen.arithmetic import routine_groups
from opaquegen.codegen.manifest import read_manifest
from opaquegen.hil.cores import CORES, core_of
from opaquegen.hil.image import Image
from opaquegen.hil.verify.steps import prove_steps, subject_of
from support.builds import toolchain_or_skip
from support.steps import with_edits


def discharge(
    tree,
    folder,
    sources,
    symbols,
    edits=None,
    *,
    compiler=None,
    level="2",
    core=None,
    routines=True,
):
    """The report on each symbol's contract, by name.

    `sources` are patterns of file names, and `edits` are by file name. With `routines`, the
    arithmetic routines count as proved.
    """
    manifest = read_manifest(tree)
    recipe, core = manifest.recipe, CORES[core] if core else core_of(manifest.options)
    flags = recipe.target.required_flags
    toolchain = toolchain_or_skip(compiler, level=level, core=core, flags=flags)
    paths = {path.name: path for pattern in sources for path in (tree / "src").glob(pattern)}
    for name, changes in (edits or {}).items():
        (folder / name).write_text(with_edits(paths[name].read_text(), changes))
        paths[name] = folder / name
    objects = toolchain.compile(paths.values(), folder, [tree / "include", tree / "src"])
    image = Image(toolchain.link(objects, folder / "part.elf", keep=symbols))
    proved = ["og_fe_reduce", "og_fe_mul"]
    proved += [f"og_{each.name}" for group in routine_groups(recipe) for each in group.routines]
    report = prove_steps(subject_of(image, core, recipe, proved if routines else ()), symbols)
    return {each.function: each for each in report.contracts if each.function in symbols}


def outcomes(reports):
    return {name: (each.outcome, each.reason) for name, each in reports.items()}


def all_proved(symbols):
    return dict.fromkeys(symbols, ("proved", ""))
