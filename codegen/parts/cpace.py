"""CPace, on X25519 and on ristretto255."""

from opaquegen.codegen.options import Options
from opaquegen.codegen.render import render
from opaquegen.reference import cpace


def build(options: Options) -> dict[str, str]:
    return render(options, "include/opaquegen/cpace.h", "src/cpace.c", cpace=cpace)
