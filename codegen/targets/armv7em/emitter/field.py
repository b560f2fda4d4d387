"""The field routines, compiled to Thumb-2.

The order of a multiplication's word products decides how often it spills, and so its speed.
orders.json holds the best orders that `tools.search_orders` has found.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from types import MappingProxyType
from typing import Any

from opaquegen.codegen.fields.pseudo_mersenne.modulus import Modulus
from opaquegen.codegen.fields.pseudo_mersenne.routines import Orders, field_routines
from opaquegen.codegen.targets.armv7em.convention import field_convention
from opaquegen.codegen.targets.armv7em.emitter.compiler import Compiled, compile_routine
from opaquegen.codegen.words.products import Term


@cache
def compiled_field_routines(modulus: Modulus, fpu: bool = False) -> Mapping[str, Compiled]:
    """Every routine of `field_routines`, in the accumulator convention."""
    routines = field_routines(modulus, _best_orders(modulus.words, fpu))
    return MappingProxyType(
        {
            name: compile_routine(routine, field_convention(routine.contract), fpu)
            for name, routine in routines.items()
        }
    )


def search_results() -> list[dict[str, Any]]:
    """The entries of orders.json. They affect only speed: every order gives the same result."""
    return list(json.loads(files(__package__).joinpath("orders.json").read_text()))


def _best_orders(words: int, fpu: bool) -> Orders:
    found = {
        entry["routine"]: tuple(Term(int(i), int(j)) for i, j in entry["order"].split())
        for entry in search_results()
        if (entry["words"], entry["fpu"]) == (words, fpu)
    }
    return Orders.regular(words)._replace(**found)
