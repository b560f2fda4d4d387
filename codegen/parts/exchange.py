"""What the steps of every protocol share: states, draws, tags and received elements."""

from opaquegen.codegen.options import Options
from opaquegen.codegen.render import render
from opaquegen.reference.exchange import LONGEST_STRING


def build(options: Options) -> dict[str, str]:
    paths = "src/exchange.h", "src/exchange.c", "src/element.h", "src/element.c"
    return render(options, *paths, longest_string=LONGEST_STRING)
