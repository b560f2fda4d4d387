"""The field routines in Thumb-2, with products in the orders that the search found."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from types import MappingProxyType

from opaquegen.codegen.thumb.compiler import Compiled, compile_routine
from opaquegen.codegen.thumb.convention import field_convention
from opaquegen.codegen.words.field import field_routines, multiplication, squaring
from opaquegen.codegen.words.modulus import Modulus
from opaquegen.codegen.words.products import Term
from opaquegen.codegen.words.program import Routine

ORDERS_FILE = "orders.json"


@cache
def compiled_field_routines(modulus: Modulus, fpu: bool = False) -> Mapping[str, Compiled]:
    """Every routine of `field_routines`, in the accumulator convention."""
    compiled = {}
    for name, routine in field_routines(modulus).items():
        if order := _stored_order(name, modulus.words, fpu):
            routine = reordered(modulus, name, order)
        compiled[name] = compile_routine(routine, field_convention(routine.contract), fpu)
    return MappingProxyType(compiled)


def reordered(modulus: Modulus, name: str, order: Sequence[Term]) -> Routine:
    return squaring(modulus, order) if name == "sqr" else multiplication(modulus, name, order)


def _stored_order(name: str, words: int, fpu: bool) -> list[Term] | None:
    for entry in json.loads(files(__package__).joinpath(ORDERS_FILE).read_text()):
        if (entry["routine"], entry["words"], entry["fpu"]) == (name, words, fpu):
            return [Term(int(i), int(j)) for i, j in entry["order"].split()]
    return None
