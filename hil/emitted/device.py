"""Calls an emitted folder's functions on a device, as if they were the Python ones."""

from collections.abc import Callable
from inspect import Signature
from typing import Any

from opaquegen.codegen.emitted.folder import EmittedFolder
from opaquegen.codegen.emitted.functions import Function, routines_of
from opaquegen.codegen.formulas.naming import c_characters
from opaquegen.codegen.formulas.trace import name_of as python_name
from opaquegen.codegen.formulas.trace import required_parameters
from opaquegen.errors import CheckFailed, UsageError
from opaquegen.hil.api import Device
from opaquegen.hil.emitted.operations import name_of
from opaquegen.hil.emitted.values import Raw, as_python, python_results, to_raw

Named = str | Callable[..., Any]


class FormulaConnection:
    """Implements `FormulaDevice`, which documents it."""

    def __init__(self, folder: EmittedFolder, connection: Device) -> None:
        self.modulus = folder.request.field.p
        self.cycles: int | None = None
        self.stack: int | None = None
        self._connection = connection
        self._functions = {f.name: f for f in (*folder.functions, *routines_of(folder.request))}

    def _prepared(
        self, formula: Named, /, *values: Any, **named: Any
    ) -> tuple[Function, list[Raw]]:
        name = formula if isinstance(formula, str) else c_characters(python_name(formula))
        if (function := self._functions.get(name)) is None:
            raise UsageError(
                f"there is no formula {name!r}. Choose from: {', '.join(self._functions)}."
            )
        try:
            given = Signature(required_parameters(function.python)).bind(*values, **named)
        except TypeError as error:
            raise UsageError(f"{name}: {error}.") from None
        pairs = zip(given.arguments.values(), function.inputs, strict=True)
        return function, [to_raw(value, each, function.traced.field) for value, each in pairs]

    def _run(self, function: Function, inputs: list[Raw]) -> tuple[list[Raw], int]:
        arguments: dict[str, Any] = dict(zip(map(name_of, function.inputs), inputs, strict=True))
        result = self._connection.call(function.name, **arguments)
        self.cycles, self.stack = result.cycles, result.stack
        return [result[name_of(each)] for each in function.outputs], result.status

    def call(self, formula: Named, /, *values: Any, **named: Any) -> Any:
        function, inputs = self._prepared(formula, *values, **named)
        return as_python(function, *self._run(function, inputs))

    def check(self, formula: Named, /, *values: Any, **named: Any) -> Any:
        function, inputs = self._prepared(formula, *values, **named)
        got, expected = self._run(function, inputs), python_results(function, inputs)
        answer, right = as_python(function, *got), as_python(function, *expected)
        if got != expected:
            fault = "a result beyond its bound" if repr(answer) == repr(right) else repr(answer)
            raise CheckFailed(
                f"{function.name} gives {fault} on the device,\n  and {right!r} in Python."
            )
        return answer
