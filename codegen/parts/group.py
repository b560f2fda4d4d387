"""Ristretto255: the C that drives the point formulas, its tables, and the public interface."""

from opaquegen.codegen.formulas.library import comb_shape
from opaquegen.codegen.options import Options
from opaquegen.codegen.render import render
from opaquegen.reference.ristretto255 import GENERATOR
from opaquegen.reference.scalar import ORDER


def build(options: Options) -> dict[str, str]:
    comb = comb_shape(options)
    tables = [
        {
            coordinate: [int(element) for element in column]
            for coordinate, column in vars(table).items()
            if options.small or coordinate != "z2"
        }
        for table in comb.fixed_tables(GENERATOR.point)
    ]
    return render(
        options,
        "include/opaquegen/ristretto255.h",
        "src/ristretto255.c",
        "src/group.h",
        "src/group.c",
        "src/comb.c",
        "src/base_table.h",
        comb=comb,
        base_tables=tables,
        digit_factor=pow(2 if options.small else 4, -1, ORDER),
    )
