"""What every other part builds on: shared types, byte helpers and the assembly prelude."""

from opaquegen.codegen.options import Options
from opaquegen.codegen.render import render


def build(options: Options) -> dict[str, str]:
    paths = ["include/opaquegen/common.h", "src/bytes.h", "src/bytes.c"]
    if options.assembly:
        paths.append("src/assembly.h")
    return render(options, *paths)
