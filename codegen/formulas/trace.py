"""Runs a formula on traced values, giving a field program that has no reductions yet."""

import dataclasses
import functools
import inspect
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from types import FunctionType
from typing import Any, get_origin, get_type_hints

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.formulas.naming import PLUMBING, c_characters, c_identifier
from opaquegen.codegen.formulas.program import (
    Member,
    Node,
    NodeKind,
    Parameter,
    Program,
    Source,
    needed_for,
)
from opaquegen.codegen.formulas.tracer import (
    FormulaError,
    Recording,
    TracedElement,
    TracedTable,
    TracedWord,
)
from opaquegen.codegen.words.contract import BIT, Bound
from opaquegen.errors import UsageError
from opaquegen.reference.field import Bit, FieldElement


class Index(int):
    """As a parameter's annotation: a secret index into the formula's tables."""


@dataclass(frozen=True)
class Formula:
    """A Python function, and what its annotations do not say about the C function it becomes.

    A parameter is a field element unless it is annotated as a `Bit`, an `Index`, or a dataclass of
    elements and of sequences of them, which are tables. The function returns an element, a
    dataclass of elements, a bit, or a tuple of those with at most one bit.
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

    def encodes(self, output: str) -> bool:
        return self.all_encoded or output in self.encoded


def _type_name(structure: type) -> str:
    words = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", structure.__name__).lower()
    return f"og_{c_characters(words)}"


def _is_structure(declared: Any) -> bool:
    is_class = isinstance(declared, type) and not issubclass(declared, (FieldElement, Bit))
    return is_class and is_dataclass(declared)


def _element(name: str, field: Field, is_output: bool = False) -> Parameter:
    return Parameter(name, field.c_type, (Member(name, "", NodeKind.ELEMENT),), is_output)


def _structure(name: str, structure: Any, entries: int, is_output: bool = False) -> Parameter:
    hints, members, offset = get_type_hints(structure), [], 0
    declared = [
        get_origin(hints[member.name]) or hints[member.name] for member in fields(structure)
    ]
    if not declared or any(each is Bit or _is_structure(each) for each in declared):
        raise FormulaError(f"the dataclass {structure.__name__} must hold just field elements.")
    for member in fields(structure):
        is_table = get_origin(hints[member.name]) is Sequence
        kind, count = (NodeKind.TABLE, entries) if is_table else (NodeKind.ELEMENT, 1)
        members.append(Member(name, c_identifier(member.name), kind, count, offset))
        offset += count
    return Parameter(name, _type_name(structure), tuple(members), is_output)


class _Tracing:
    def __init__(self, formula: Formula, recording: Recording) -> None:
        self.formula, self.recording = formula, recording
        self.parameters: list[Parameter] = []
        self.inputs: list[Node] = []
        self.outputs: dict[Member, Node] = {}
        self.returned: Node | None = None

    def _input(self, member: Member, bound: Bound) -> object:
        self.inputs.append(Node("input", member.kind, member=member, name=str(member), bound=bound))
        proxy = {
            NodeKind.ELEMENT: TracedElement,
            NodeKind.TABLE: TracedTable,
            NodeKind.WORD: TracedWord,
        }
        return proxy[member.kind](self.recording, self.inputs[-1])

    def argument(self, python_name: str, annotation: Any) -> object:
        name, entries = self.recording.namer.unique(python_name), self.formula.entries
        bound = self.formula.takes.get(python_name, self.recording.field.loose)
        declared = get_origin(annotation) or annotation
        if declared in (Bit, Index):
            member = Member(name, "", NodeKind.WORD)
            self.parameters.append(Parameter(name, "uint32_t", (member,)))
            return self._input(
                member, Bound(f"below {entries}", entries) if declared is Index else BIT
            )
        if _is_structure(declared):
            self.parameters.append(_structure(name, declared, entries))
            return declared(*(self._input(member, bound) for member in self.parameters[-1].members))
        self.parameters.append(_element(name, self.recording.field))
        return self._input(self.parameters[-1].members[0], bound)

    def _output_name(self, wanted: str, result: object) -> str:
        """If a local variable with the wanted name holds the result, the output takes its name."""
        value = result.traced_value if isinstance(result, TracedElement) else None
        if value and value.inputs and value.name == wanted:
            value.name = ""
            return wanted
        return self.recording.namer.unique(wanted)

    def take_results(self, results: Any) -> None:
        names, outputs = iter(self.formula.outputs), []
        for result in results if isinstance(results, tuple) and results else (results,):
            if isinstance(result, TracedWord) and self.returned is None:
                self.returned = result.traced_value
                continue
            name = self._output_name(next(names, "out"), result)
            if _is_structure(type(result)):
                outputs.append(_structure(name, type(result), 1, is_output=True))
                elements = [getattr(result, member.name) for member in fields(result)]
            else:
                outputs.append(_element(name, self.recording.field, is_output=True))
                elements = [result]
            for member, element in zip(outputs[-1].members, elements, strict=True):
                if not isinstance(element, TracedElement):
                    raise FormulaError(
                        "a formula must return field elements, dataclasses of them, "
                        "and at most one bit."
                    )
                self.outputs[member] = element.traced_value
        self.parameters[:0] = outputs


def _cause(error: BaseException) -> str:
    if isinstance(error, AttributeError) and error.name == "replace_if":
        return "select()'s last argument must be an element. For a number, write a.constant(0)."
    text = (
        str(error)
        if isinstance(error, FormulaError | UsageError)
        else f"{type(error).__name__}: {error}"
    )
    return text.replace("TracedElement", "field element").replace("TracedWord", "condition")


def _definition(function: Any) -> FunctionType:
    """The `def` or `lambda` behind a decorated function, a partial, a method or a callable."""
    inner = inspect.unwrap(function) if callable(function) else None
    if isinstance(inner, functools.partial):
        return _definition(inner.func)
    if inspect.ismethod(inner):
        return _definition(inner.__func__)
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


def trace(
    formula: Formula, field: Field, shared_powers: Mapping[int, Program], *, scaling: bool
) -> Program:
    """`shared_powers` are programs to call, by exponent, instead of inlining their chains.

    With `scaling`, a product by a small constant is a `scale_add`.
    """
    definition, function = _definition(formula.function), _uncached(formula.function)
    name = getattr(function, "__name__", definition.__name__)
    recording = Recording(field, dict(shared_powers), scaling)
    tracing = _Tracing(formula, recording)
    try:
        if inspect.iscoroutinefunction(definition):
            raise FormulaError("a formula cannot be async.")
        hints = get_type_hints(definition)
        signature = inspect.signature(function).parameters.values()
        required = [parameter for parameter in signature if parameter.default is parameter.empty]
        if not required:
            raise FormulaError("a formula needs at least one field element as a parameter.")
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in required):
            raise FormulaError("name each of a formula's parameters, without * or **.")
        arguments = {p.name: tracing.argument(p.name, hints.get(p.name)) for p in required}
        by_name = {p.name: arguments.pop(p.name) for p in required if p.kind is p.KEYWORD_ONLY}
        results = function(*arguments.values(), **by_name)
        recording.namer.observe()
        tracing.take_results(results)
    except (Exception, SystemExit) as error:  # a user's formula may raise anything
        raise _explain(error, definition) from error
    wanted = [*tracing.outputs.values(), *filter(None, [tracing.returned])]
    steps = tuple(v for v in needed_for(wanted, recording.values.values()) if v.inputs)
    recording.namer.name_the_rest(steps, tracing.outputs.values())
    return Program(
        name=f"og_{formula.name or c_characters(name)}",
        summary=(inspect.getdoc(definition) or "").partition("\n")[0],
        origin=f"{name}() in {_file_of(definition).name}",
        field=field,
        parameters=tuple(tracing.parameters),
        inputs=tuple(tracing.inputs),
        steps=steps,
        outputs=tracing.outputs,
        returned=tracing.returned,
    )
