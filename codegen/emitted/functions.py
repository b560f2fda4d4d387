"""Turns each formula of a request into the programs behind one C function."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from opaquegen.codegen.emitted.request import Request, c_name
from opaquegen.codegen.fields import Field
from opaquegen.codegen.formulas.bounds import place_reductions
from opaquegen.codegen.formulas.library import trace_with_powers
from opaquegen.codegen.formulas.program import Member, NodeKind, Parameter, Program, Structure
from opaquegen.codegen.formulas.stages import Driver, cut_into_stages
from opaquegen.codegen.formulas.strategy import Strategy
from opaquegen.codegen.formulas.trace import Formula, name_of
from opaquegen.codegen.words.contract import Bound
from opaquegen.errors import UsageError
from opaquegen.reference.field import Bit, FieldElement
from opaquegen.reference.formulas import Bits, to_bits

BODY = "_body"  # ends the name of the function that a wiping entry calls


@dataclass(frozen=True)
class Function:
    """A function that `formula.h` declares."""

    name: str  # without a prefix
    symbol: str
    python: Callable[..., Any]
    traced: Program
    returned_at: int  # where among the Python function's results the returned bit is
    programs: tuple[Program, ...]  # its stages, or the one program that is all of it
    driver: Driver | None

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.traced.parameters

    @property
    def inputs(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if not parameter.is_output]

    @property
    def outputs(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.is_output]

    @property
    def output_bounds(self) -> Mapping[Member, Bound]:
        """Of the elements among its results."""
        last = self.programs[-1].outputs if self.programs else {}
        return {m: last[m].bound for m in self.traced.outputs if m.kind is NodeKind.ELEMENT}


def functions_of(request: Request) -> tuple[Function, ...]:
    """The user's formulas, and then the conversions that every folder has."""
    own = [_function(request, each, request.function_prefix) for each in request.formulas]
    _check_names(request, own)
    extra = (_function(request, each, request.own_prefix) for each in _conversions(request.field))
    return (*own, *extra)


def routines_of(request: Request) -> list[Function]:
    """The field routines that every folder lets C call, described as if they were formulas."""

    def negate_if(a: FieldElement, bit: Bit) -> FieldElement:
        return a.negate_if(bit)

    formulas = (
        Formula(lambda a, b: a * b, "fe_mul"),
        Formula(lambda a: a * a, "fe_sqr"),
        Formula(lambda a, b: a + b, "fe_add"),
        Formula(lambda a, b: a - b, "fe_sub"),
        Formula(negate_if, "fe_negate_if"),
        Formula(lambda a: a, "fe_reduce", all_encoded=True),
    )
    usual = replace(request, strategy=Strategy())
    return [_function(usual, formula, request.own_prefix) for formula in formulas]


def _conversions(field: Field) -> list[Formula]:
    def from_bytes(data: Any) -> Any:
        """Read a little-endian number, modulo p. Returns 1 if it is below p, and otherwise 0."""
        return data.element(), data.is_reduced()

    def to_bytes(a: FieldElement) -> Bits:
        """Write the least non-negative number that a stands for, little-endian."""
        return to_bits(a)

    from_bytes.__annotations__["data"] = Annotated[Bits, 8 * -(-field.bits // 8)]
    return [Formula(from_bytes, "fe_from_bytes"), Formula(to_bytes, "fe_to_bytes")]


def _function(request: Request, formula: Formula, prefix: str) -> Function:
    name, variants, eager = c_name(formula), request.strategy.variants, request.strategy.eager
    named = replace(formula, name=prefix.removeprefix("og_") + name, type_prefix=request.own_prefix)
    trace = trace_with_powers(named, variants, request.field, eager=eager)
    if formula not in request.formulas:  # say that it is ours, and not in a file of the user's
        origin = f"{name_of(formula.function)}() in {__name__}"
        trace = replace(trace, program=replace(trace.program, origin=origin))
    traced, driver = trace.program, None
    if trace.is_straight:
        encoded = [each.name for each in traced.parameters if formula.encodes(each.name)]
        whole = place_reductions(traced, encoded, variants, eager=eager)
        programs: tuple[Program, ...] = (replace(whole, name=whole.name + BODY * request.wipe),)
    else:
        driver = cut_into_stages(trace, request.strategy, canonical=formula.all_encoded)
        programs = driver.stages
    return Function(
        name, traced.name, formula.function, traced, trace.returned_at, programs, driver
    )


def structures_of(function: Function) -> Iterator[Structure]:
    """Those of its parameters, and those that they hold."""
    waiting = [parameter.structure for parameter in function.parameters if parameter.structure]
    while waiting:
        yield (structure := waiting.pop())
        waiting += [shape for _, shape in structure.members if isinstance(shape, Structure)]


def _check_names(request: Request, functions: list[Function]) -> None:
    owners: dict[str, object] = {}
    for function in functions:
        types = [(s.type_name.removeprefix(request.own_prefix), s) for s in structures_of(function)]
        for name, owner in [*types, (function.name, id(function))]:
            if f"{name}_".startswith("fe_") or owners.setdefault(name, owner) != owner:
                raise UsageError(
                    f"{function.traced.origin}: the C name {request.short_prefix}{name} is taken. "
                    "Rename the function or dataclass."
                )
