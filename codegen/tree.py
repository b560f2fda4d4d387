"""Puts a tree together from its parts, and proves it."""

from functools import partial
from os import PathLike

from opaquegen import __version__
from opaquegen.codegen.arithmetic import arithmetic_files, code_obligations, source_obligations
from opaquegen.codegen.entries import entry_files
from opaquegen.codegen.options import Options
from opaquegen.codegen.output import write_tree
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.proof.obligations import require
from opaquegen.codegen.render import Files, with_banners
from opaquegen.codegen.self_tests import self_test_files
from opaquegen.errors import UsageError
from opaquegen.user_files import as_path

_proved: set[frozenset[tuple[str, str]]] = set()  # a process proves the same text only once


def tree_files(options: Options) -> Files:
    """The text of every file of a tree but its manifest. Nothing is proved here."""
    recipe = options.recipe
    files = arithmetic_files(recipe)
    for part in recipe.parts:
        files |= part.files(recipe)
    files |= entry_files(recipe, files)
    files |= self_test_files(recipe)
    files |= _build_files(recipe, sorted(files))
    return with_banners(recipe.target.finished(files), options.command)


def _build_files(recipe: Recipe, paths: list[str]) -> Files:
    """The README, and the files that let a tree be dropped into each kind of project."""
    render = partial(
        recipe.render,
        target=recipe.target,
        version=__version__,
        c_sources=[path for path in paths if path.endswith(".c")],
        assembly_sources=[path for path in paths if path.endswith(".S")],
    )
    return (
        render("tree", "CMakeLists.txt", "opaquegen.mk", "README.md")
        | render("zephyr", "zephyr/module.yml", "zephyr/Kconfig", "zephyr/CMakeLists.txt")
        | render("platformio", "library.json", "platformio_flags.py")
    )


def _prove(recipe: Recipe, files: Files) -> None:
    if (text := frozenset(files.items())) in _proved:
        return
    require(source_obligations(recipe))
    if code := recipe.target.read_assembly(files):
        require(code_obligations(recipe, code))
    _proved.add(text)


def generate(folder: str | PathLike[str], options: Options | None = None) -> list[str]:
    """Write a tree to `folder`, all or nothing, and return the paths that its manifest lists.

    Raises `CheckFailed` if a routine cannot be proved, and `UsageError` if the folder cannot be
    written or holds someone else's files.
    """
    destination, options = as_path(folder, "folder"), options or Options()
    if not isinstance(options, Options):
        raise UsageError(f'give `options` as in Options(target="portable"), not {options!r}.')
    files = tree_files(options)
    _prove(options.recipe, files)
    write_tree(destination, options, files)
    return list(files)
