"""The generator: from the oracle's formulas to proved C and Thumb-2.

Only the names in `__all__` are public; the modules of this package are private.
"""

from opaquegen.codegen.options import Options
from opaquegen.codegen.tree import generate

__all__ = [
    "Options",
    "generate",
]
