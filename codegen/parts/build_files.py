"""What lets a tree be dropped into a project: CMake and Make files, and a README."""

from collections.abc import Iterable

from opaquegen.codegen.options import Options
from opaquegen.codegen.render import render


def build(options: Options, paths: Iterable[str]) -> dict[str, str]:
    """`paths` names the tree's other files."""
    ordered = sorted(paths)
    return render(
        options,
        *("CMakeLists.txt", "opaquegen.mk", "README.md"),
        c_sources=[path for path in ordered if path.endswith(".c")],
        assembly_sources=[path for path in ordered if path.endswith(".S")],
    )
