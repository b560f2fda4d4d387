"""The header that word programs need when they are printed as C."""

from opaquegen.codegen.options import Options
from opaquegen.codegen.render import render


def build(options: Options) -> dict[str, str]:
    return {} if options.assembly else render(options, "src/words.h")
