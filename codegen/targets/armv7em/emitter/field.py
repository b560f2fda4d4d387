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

from opaquegen.codegen.fields import Field
from opaquegen.codegen.targets.armv7em.convention import field_convention
from opaquegen.codegen.targets.armv7em.emitter.compiler import Compiled, compile_routine
from opaquegen.codegen.words.products import Orders, Term


@cache
def compiled_field_routines(
    field: Field, fpu: bool = False, reserved: tuple[int, ...] = ()
) -> Mapping[str, Compiled]:
    """Every routine of the field by name, compiled for the convention that formulas call it in."""
    routines = field.routines(best_orders(field.words, fpu, reserved))
    return MappingProxyType(
        {
            name: compile_routine(routine, field_convention(routine.contract, reserved), fpu)
            for name, routine in routines.items()
        }
    )


def search_results() -> list[dict[str, Any]]:
    """The entries of orders.json. They affect only speed: every order gives the same result."""
    return list(json.loads(files(__package__).joinpath("orders.json").read_text()))


def best_orders(words: int, fpu: bool, reserved: tuple[int, ...] = ()) -> Orders:
    """With a reserved register, an order that was found for it replaces the usual one."""
    found = {
        entry["routine"]: tuple(Term(int(i), int(j)) for i, j in entry["order"].split())
        for searched_with in ((), reserved)
        for entry in search_results()
        if (entry["words"], entry["fpu"], *entry.get("reserved", ()))
        == (words, fpu, *searched_with)
    }
    return Orders.regular(words)._replace(**found)
