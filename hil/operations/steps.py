"""Describes a protocol step, whose oracle function takes what its C function does, in order."""

import io
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, NoReturn

from opaquegen.hil.operations.operation import Operation
from opaquegen.hil.operations.parameters import Output, Parameter, State, Struct
from opaquegen.reference.exchange import Random

Converters = Mapping[str, Callable[..., Any]]


def tape(data: bytes | None) -> Random | None:
    """A random source that gives `data`. The oracle takes a short read for failure."""
    return None if data is None else io.BytesIO(data).read


def failing_callback(*_: bytes) -> NoReturn:
    raise OSError("this callback fails on purpose")


def step(
    name: str, function: Callable[..., Any], converters: Converters, *parameters: Parameter
) -> Operation:
    """`converters` turn arguments into the oracle's types, by the parameter's name.

    `function` returns a new state and the outputs, in the order of the C parameters.
    """
    made = [p for p in parameters if isinstance(p, Output) or _is_new_state(p)]
    taken = [p for p in parameters if p not in made]

    def oracle(**arguments: Any) -> dict[str, Any]:
        inputs = {p.name: _convert(p, arguments, converters) for p in taken}
        returned = function(*inputs.values())
        values = returned if isinstance(returned, tuple) else [returned] * len(made)
        outputs = {p.name: inputs[p.name] for p in taken if isinstance(p, State)}
        for parameter, value in zip(made, values, strict=True):
            has_members = isinstance(parameter, Output) and parameter.members
            outputs |= asdict(value) if has_members else {parameter.name: value}
        return outputs

    return Operation(name, f"opaquegen/{name.partition('_')[0]}.h", parameters, oracle)


def _is_new_state(parameter: Parameter) -> bool:
    return isinstance(parameter, State) and not parameter.started


def _convert(parameter: Parameter, arguments: Mapping[str, Any], converters: Converters) -> Any:
    if isinstance(parameter, Struct):
        return converters[parameter.name](**{m.name: arguments[m.name] for m in parameter.members})
    value = arguments[parameter.name]
    return converters[parameter.name](value) if parameter.name in converters else value
