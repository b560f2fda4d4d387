"""Runs a formula on traced values, giving a field program that has no reductions yet."""

import dataclasses
import functools
import inspect
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any, cast, get_args, get_origin, get_type_hints

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.formulas.loop_tracer import Position, TracedBits
from opaquegen.codegen.formulas.naming import PLUMBING, c_characters
from opaquegen.codegen.formulas.program import (
    Member,
    Node,
    NodeKind,
    Parameter,
    Program,
    Source,
    needed_for,
)
from opaquegen.codegen.formulas.structures import declared_structure, structure_of
from opaquegen.codegen.formulas.tracer import (
    FormulaError,
    Recording,
    TracedElement,
    TracedTable,
    TracedWord,
)
from opaquegen.codegen.words.contract import BIT, Bound
from opaquegen.errors import UsageError
from opaquegen.reference.field import Bit
from opaquegen.reference.formulas import Bits, join, leaves

LONGEST_BITS = 4096


class Index(int):
    """As a parameter's annotation: a secret index into the formula's tables."""


@dataclass(frozen=True)
class Formula:
    """A Python function, and what its annotations do not say about the C function it becomes.

    A parameter is a field element unless it is annotated as a `Bit`, an `Index`, `Bits` of some
    length, or a dataclass. That holds elements, dataclasses, and sequences of elements, which are
    tables. The function returns an element, a dataclass, `Bits`, a bit, or a tuple of those with
    at most one bit.
    """

    function: Callable[..., Any]
    name: str = ""  # in C, without "og_"; by default the function's
    takes: Mapping[str, Bound] = dataclasses.field(default_factory=dict)
    """The bound on each parameter that may not be loose."""
    supplier: str = ""
    """The formula whose results C passes as those parameters, by its `name`."""
    outputs: Sequence[str] = ()  # names for what is returned, bits aside
    encoded: Sequence[str] = ()  # the outputs that must be canonical
    all_encoded: bool = False
    entries: int = 1  # in each table
    type_prefix: str = "og_"  # of its structures in C

    def encodes(self, output: str) -> bool:
        return self.all_encoded or output in self.encoded


@dataclass(frozen=True)
class Trace:
    """All that a formula did. Unless it `is_straight`, its `program` is only fit for `stages`."""

    program: Program
    recording: Recording
    returned_at: int  # where among the Python function's results the returned bit is

    @property
    def is_straight(self) -> bool:
        """Whether it has no loop and no string of bits."""
        values = (*self.program.inputs, *self.program.steps)
        return not any(
            v.kind is NodeKind.BITS or v.operation in ("loop", "carried") for v in values
        )


def _bit_length(annotation: Any) -> int:
    """The length that `Annotated[Bits, length]` gives, or 0 for another annotation."""
    declared, *notes = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    if declared is not Bits:
        return 0
    if len(notes) != 1 or not isinstance(notes[0], int) or not 0 < notes[0] <= LONGEST_BITS:
        raise FormulaError(
            f"give the length of Bits, from 1 to {LONGEST_BITS}, as in Annotated[Bits, 256]."
        )
    return notes[0]


class _Tracing:
    def __init__(self, formula: Formula, recording: Recording) -> None:
        self.formula, self.recording = formula, recording
        self.parameters: list[Parameter] = []
        self.inputs: list[Node] = []
        self.outputs: dict[Member, Node] = {}
        self.returned: Node | None = None
        self.returned_at = 0

    def _input(self, member: Member, bound: Bound) -> object:
        value = Node("input", member.kind, member=member, name=str(member), bound=bound)
        self.inputs.append(value)
        if member.kind is NodeKind.BITS:
            return TracedBits(self.recording, value, Position(0), member.entries)
        proxy = {
            NodeKind.ELEMENT: TracedElement,
            NodeKind.TABLE: TracedTable,
            NodeKind.WORD: TracedWord,
        }
        return proxy[member.kind](self.recording, value)

    def argument(self, python_name: str, annotation: Any) -> object:
        name, entries = self.recording.namer.unique(python_name), self.formula.entries
        bound = self.formula.takes.get(python_name, self.recording.field.loose)
        declared = get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation
        if length := _bit_length(annotation):
            parameter = Parameter.single(name, "uint8_t", NodeKind.BITS, length)
        elif declared in (Bit, Index):
            parameter = Parameter.single(name, "uint32_t", NodeKind.WORD)
            bound = Bound(f"below {entries}", entries) if declared is Index else BIT
        elif structure := declared_structure(declared, self.formula.type_prefix):
            parameter = structure.parameter(name, entries)
        else:
            parameter = Parameter.single(name, self.recording.field.c_type, NodeKind.ELEMENT)
        self.parameters.append(parameter)
        values = (self._input(member, bound) for member in parameter.members)
        return parameter.structure.instance(values) if parameter.structure else next(values)

    def _output_name(self, wanted: str, result: object) -> str:
        """If a local variable with the wanted name holds the result, the output takes its name."""
        value = result.traced_value if isinstance(result, TracedElement) else None
        if value and value.inputs and value.name == wanted:
            value.name = ""
            return wanted
        return self.recording.namer.unique(wanted)

    def _output(self, name: str, result: object) -> Parameter:
        if isinstance(result, TracedBits) and len(result):
            parameter = Parameter.single(name, "uint8_t", NodeKind.BITS, len(result))
            # The output may be the same array as an input, so bits of an input are copied first.
            copied = join(result) if result.buffer.member else result
            self.outputs[parameter.members[0]] = cast(TracedBits, copied).node
            return parameter
        if structure := structure_of(result, self.formula.type_prefix):
            parameter, elements = structure.parameter(name), leaves(result)
        else:
            parameter = Parameter.single(name, self.recording.field.c_type, NodeKind.ELEMENT)
            elements = [result]
        for member, element in zip(parameter.members, elements, strict=True):
            if not isinstance(element, TracedElement):
                raise FormulaError(
                    "a formula must return field elements, dataclasses of them, strings of bits, "
                    "and at most one condition."
                )
            self.outputs[member] = element.traced_value
        return parameter

    def take_results(self, results: Any) -> None:
        names, outputs = iter(self.formula.outputs), list[Parameter]()
        for result in results if isinstance(results, tuple) and results else (results,):
            if isinstance(result, TracedWord) and self.returned is None:
                self.returned, self.returned_at = result.traced_value, len(outputs)
                continue
            name = self._output_name(next(names, "out"), result)
            outputs.append(dataclasses.replace(self._output(name, result), is_output=True))
        self.parameters[:0] = outputs


def _cause(error: BaseException) -> str:
    if isinstance(error, AttributeError) and error.name == "replace_if":
        return "select()'s last argument must be an element. For a number, write a.constant(0)."
    text = (
        str(error)
        if isinstance(error, FormulaError | UsageError)
        else f"{type(error).__name__}: {error}"
    )
    text = text.replace("TracedElement", "field element").replace("TracedWord", "condition")
    return text.replace("TracedBits", "Bits").replace("Position", "loop count")


def definition_of(function: Any) -> FunctionType:
    """The `def` or `lambda` behind a decorated function, a partial, a method or a callable."""
    inner = inspect.unwrap(function) if callable(function) else None
    if isinstance(inner, functools.partial):
        return definition_of(inner.func)
    if inspect.ismethod(inner):
        return definition_of(inner.__func__)
    definition = inner if inspect.isfunction(inner) else inspect.unwrap(type(inner).__call__)
    if not inspect.isfunction(definition):
        raise UsageError(f"a formula must be a function written in Python, not {function!r}.")
    return definition


def _uncached(function: Any) -> Any:
    """The function without its `functools.cache`, which cannot hold traced values."""
    if isinstance(function, functools.partial):
        return functools.partial(_uncached(function.func), *function.args, **function.keywords)
    return _uncached(function.__wrapped__) if hasattr(function, "cache_info") else function


def _file_of(function: FunctionType) -> Path:
    return Path(function.__code__.co_filename)


def _explain(error: BaseException, function: FunctionType) -> UsageError:
    """The error, placed at the innermost line of the formula's file or of a module beside it."""
    file = _file_of(function)
    source = Source(str(file), function.__code__.co_firstlineno)
    for frame in traceback.extract_tb(error.__traceback__):
        path = Path(frame.filename)
        beside = path.suffix == ".py" and path.resolve().parent == file.resolve().parent
        if path == file or (beside and frame.filename not in PLUMBING):
            source = Source(frame.filename, frame.lineno or 0)
    return UsageError(f"{source}: {_cause(error)}")


def name_of(function: Any) -> str:
    """A formula's name in Python."""
    return str(getattr(_uncached(function), "__name__", definition_of(function).__name__))


def required_parameters(function: Any) -> list[inspect.Parameter]:
    """Those that become parameters in C. Any other always takes its default value."""
    parameters = inspect.signature(_uncached(function)).parameters.values()
    return [parameter for parameter in parameters if parameter.default is parameter.empty]


def call_formula(function: Any, arguments: Sequence[Any]) -> Any:
    """Call it with an argument for each of its required parameters."""
    pairs = list(zip(required_parameters(function), arguments, strict=True))
    by_name = {p.name: value for p, value in pairs if p.kind is p.KEYWORD_ONLY}
    return _uncached(function)(*(value for p, value in pairs if p.name not in by_name), **by_name)


def trace(
    formula: Formula, field: Field, shared_powers: Mapping[int, Program], *, scaling: bool
) -> Trace:
    """`shared_powers` are programs to call, by exponent, instead of inlining their chains.

    With `scaling`, a product by a small constant is a `scale_add`.
    """
    definition, function = definition_of(formula.function), _uncached(formula.function)
    name = name_of(formula.function)
    recording = Recording(field, dict(shared_powers), scaling)
    tracing = _Tracing(formula, recording)
    try:
        if inspect.iscoroutinefunction(definition):
            raise FormulaError("a formula cannot be async.")
        hints = get_type_hints(definition, include_extras=True)
        required = required_parameters(function)
        if not required:
            raise FormulaError("a formula needs at least one field element as a parameter.")
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in required):
            raise FormulaError("name each of a formula's parameters, without * or **.")
        arguments = [tracing.argument(p.name, hints.get(p.name)) for p in required]
        results = call_formula(function, arguments)
        recording.namer.observe()
        tracing.take_results(results)
    except (Exception, SystemExit) as error:  # a user's formula may raise anything
        raise _explain(error, definition) from error
    wanted = [*tracing.outputs.values(), *filter(None, [tracing.returned])]
    needed = needed_for(wanted, recording.values.values())
    program = Program(
        name=f"og_{formula.name or c_characters(name)}",
        summary=(inspect.getdoc(definition) or "").partition("\n")[0],
        origin=f"{name}() in {_file_of(definition).name}",
        field=field,
        parameters=tuple(tracing.parameters),
        inputs=tuple(tracing.inputs),
        steps=tuple(value for value in needed if value.operation != "constant"),
        outputs=tracing.outputs,
        returned=tracing.returned,
    )
    traced = Trace(program, recording, tracing.returned_at)
    if traced.is_straight:
        recording.namer.name_the_rest(program.steps, program.outputs.values())
    return traced
