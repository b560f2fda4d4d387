"""Number-theoretic transforms to test the generator with, and their files."""

from opaquegen.codegen.parts import PARTS
from opaquegen.codegen.render import render
from opaquegen.codegen.transforms import c_printer
from opaquegen.codegen.transforms.definition import Ring, Transform
from opaquegen.codegen.transforms.multipliers import Montgomery32, Plantard16

WIDE_RING, NARROW_RING = Ring(8380417, 1753, 8), Ring(3329, 17, 7)
WIDE, NARROW = Montgomery32(WIDE_RING.q), Plantard16(NARROW_RING.q)

# Their inputs are as large as a coefficient can be, so each needs reductions.
STRAINED = (
    Transform("wide", WIDE_RING, WIDE, WIDE.limit, 2**23),
    Transform("wide_inverse", WIDE_RING, WIDE, WIDE.limit, WIDE.q, inverse=True, scale=5),
    Transform("narrow", NARROW_RING, NARROW, NARROW.limit, 1665),
    Transform("narrow_inverse", NARROW_RING, NARROW, NARROW.limit, 1665, inverse=True, scale=-3),
)
IN_THE_LIBRARY = tuple(transform for part in PARTS.values() for transform in part.transforms)


def files_of(transform, target):
    files = target.prelude() | render("common", "src/og_product.h") | c_printer.header(transform)
    return target.finished(files | target.transform_files(transform))
