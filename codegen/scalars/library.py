"""Which scalar routines a tree has."""

from opaquegen.codegen.options import Options
from opaquegen.codegen.scalars import barrett, divsteps, montgomery, order
from opaquegen.codegen.words.program import Routine

_SMALL_ROWS = 2


def rows_per_call(options: Options) -> int:
    """How many rows of a product are unrolled. C loops over the rest."""
    return _SMALL_ROWS if options.small else order.WORDS


def inverts_by_divsteps(options: Options) -> bool:
    """Otherwise by Fermat's little theorem, which is slower but needs no routine of its own."""
    return not options.small


def scalar_routines(options: Options) -> list[Routine]:
    rows = rows_per_call(options)
    routines = [order.reduction(), order.addition()]
    if options.scalar_reduction == "montgomery":
        routines.append(montgomery.multiplication(rows))
    else:
        routines += [barrett.product(rows), barrett.quotient(rows), barrett.remainder(rows)]
    if inverts_by_divsteps(options):
        routines += [divsteps.steps(), divsteps.combination(), divsteps.shrinking()]
    return routines
