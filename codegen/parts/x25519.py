"""X25519: the ladder's loop, the map onto the curve, and the public interface."""

from opaquegen.codegen.options import Options
from opaquegen.codegen.render import render
from opaquegen.reference.x25519 import BASE_POINT


def build(options: Options) -> dict[str, str]:
    paths = "include/opaquegen/x25519.h", "src/x25519.c", "src/montgomery.h", "src/montgomery.c"
    return render(options, *paths, base_point=BASE_POINT.rstrip(b"\0"))
