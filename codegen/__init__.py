"""The generator: from the oracle's formulas to proved C and Thumb-2.

Only the names in `__all__` are public; the modules of this package are private.
"""

from opaquegen.codegen.analysis.report import Analysis, analyze, analyze_library
from opaquegen.codegen.analysis.routine import FieldRoutine
from opaquegen.codegen.emitted.folder import emit
from opaquegen.codegen.formulas.tracer import force
from opaquegen.codegen.options import Options
from opaquegen.codegen.tree import generate

__all__ = [
    "Analysis",
    "FieldRoutine",
    "Options",
    "analyze",
    "analyze_library",
    "emit",
    "force",
    "generate",
]
