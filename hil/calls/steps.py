"""Short ways to describe the two usual shapes of public function."""

import io
from collections.abc import Callable, Mapping
from dataclasses import asdict
from itertools import count
from typing import Any, NoReturn

from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.outputs import Output, StateSlot
from opaquegen.hil.calls.parameters import Arguments, Fixed, Parameter
from opaquegen.hil.calls.structs import Struct
from opaquegen.reference.exchange import Random

Converters = Mapping[str, Callable[..., Any]]


def tape(source: bytes | int | None) -> Random | None:
    """The oracle's random source for the argument of a `RandomSource`."""
    if not isinstance(source, int):
        return None if source is None else io.BytesIO(source).read
    draws = count(1)
    return lambda size: failing_callback() if next(draws) == source else b"\1" * size


def failing_callback(*_: bytes) -> NoReturn:
    raise OSError("this callback fails on purpose")


def to_32_bytes(
    name: str, header: str, function: Callable[..., bytes], *, can_fail: bool, **sizes: int
) -> Operation:
    """A function from arrays with these names and sizes to `out[32]`, which may be one of them."""
    return Operation(
        name,
        f"opaquegen/{header}",
        (Output("out", 32), *(Fixed(*operand) for operand in sizes.items())),
        lambda **given: {"out": function(*given.values())},
        returns_status=can_fail,
        in_place=True,
    )


def step(
    name: str,
    function: Callable[..., Any],
    converters: Converters,
    *parameters: Parameter,
    draws: int | Callable[[Arguments], int] = 0,
) -> Operation:
    """A step of a protocol, declared in the header that the first word of its name gives.

    The oracle's `function` takes the C function's inputs, and returns its new state and outputs,
    both in the order of the C parameters. `converters` turn an argument into the type that the
    oracle wants, and are looked up by the parameter's name.
    """
    made = [p for p in parameters if isinstance(p, Output) or _is_new_state(p)]
    taken = [p for p in parameters if p not in made]

    def oracle(**arguments: Any) -> dict[str, Any]:
        inputs = {p.name: _convert(p, arguments, converters) for p in taken}
        returned = function(*inputs.values())
        values = returned if isinstance(returned, tuple) else [returned] * len(made)
        outputs = {p.name: inputs[p.name] for p in taken if isinstance(p, StateSlot)}
        for parameter, value in zip(made, values, strict=True):
            has_members = isinstance(parameter, Output) and parameter.members
            outputs |= asdict(value) if has_members else {parameter.name: value}
        return outputs

    header = f"opaquegen/{name.partition('_')[0]}.h"
    return Operation(name, header, parameters, oracle, draws=draws)


def _is_new_state(parameter: Parameter) -> bool:
    return isinstance(parameter, StateSlot) and not parameter.started


def _convert(parameter: Parameter, arguments: Arguments, converters: Converters) -> Any:
    if isinstance(parameter, Struct):
        return converters[parameter.name](**{m.name: arguments[m.name] for m in parameter.members})
    value = arguments[parameter.name]
    return converters[parameter.name](value) if parameter.name in converters else value
