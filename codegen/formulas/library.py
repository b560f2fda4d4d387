"""Turns formulas into field programs, grouped by the file that they are printed in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from opaquegen.codegen.fields import Field
from opaquegen.codegen.formulas.bounds import CHEAPEST, GENERAL, Variants, place_reductions
from opaquegen.codegen.formulas.program import Node, NodeKind, Program
from opaquegen.codegen.formulas.trace import Formula, Trace, trace
from opaquegen.errors import CheckFailed, UsageError
from opaquegen.reference.field import F


@dataclass(frozen=True)
class Module:
    """Field programs that share a source file and a header."""

    stem: str  # of those files' names
    summary: str
    programs: tuple[Program, ...]
    hot: bool = False
    declared: tuple[Program, ...] = ()
    """Functions that its header declares too, but that a template defines."""

    @property
    def field(self) -> Field:
        return self.programs[0].field

    @property
    def constants(self) -> list[Node]:
        """The constant elements that the programs read, each once."""
        return list({c.number: c for program in self.programs for c in program.constants}.values())


@dataclass(frozen=True)
class FormulaGroup:
    """The formulas of one module, as a part of a tree lists them."""

    stem: str
    summary: str
    field: Field
    formulas: Sequence[Formula]
    hot: bool = False
    """Whether so much time is spent in them that even `small` has them in assembly."""
    templated_powers: Sequence[tuple[int, Formula]] = ()
    """Powers, with their exponents, that a template computes in a faster way than the formula.
    The part must prove that the two agree. Other formulas then call such a power."""

    def build(self, *, small: bool, called: Sequence[tuple[int, Formula]] = ()) -> Module:
        """`called` are the templated powers of all the field's groups."""
        # A specialised routine saves a few cycles, but takes flash in addition to the general one.
        variants = GENERAL if small else CHEAPEST
        powers = {n: build_program(each, variants, self.field) for n, each in called}
        built = (build_program(each, variants, self.field, called=powers) for each in self.formulas)
        programs = tuple(replace(program, compact=small) for program in built)
        by_name = {program.name: program for program in programs}
        for formula, program in zip(self.formulas, programs, strict=True):
            _check_input_bounds(program, by_name.get(f"og_{formula.supplier}"))
        declared = tuple(powers[exponent] for exponent, _ in self.templated_powers)
        return Module(self.stem, self.summary, programs, self.hot, declared)


def _check_input_bounds(program: Program, supplier: Program | None) -> None:
    """Check that the program accepts what C passes: the supplier's outputs, or else any element.

    No test would find a mistake here, since it loses a carry only on very rare inputs.
    """
    given = [v.bound for v in supplier.outputs.values()] if supplier else [program.field.loose]
    for value in program.inputs:
        if value.kind is not NodeKind.WORD and not all(
            bound.implies(value.bound) for bound in given
        ):
            raise CheckFailed(
                f"cannot prove {program.name}: {value.name} must be {value.bound.name}, and what C "
                "passes is not known to be.\n  Let the formula take loose values, where its part "
                "lists it. No files were written."
            )


def root_exponent(field: Field) -> int:
    """The exponent that `Field.shares_root_power` speaks of."""
    return (field.p - 5) // 8


@cache
def root_power(field: Field) -> Formula:
    def pow_p58(a: F) -> F:
        """out = a^((p - 5) / 8). Here onesN is a^(2^N - 1)."""
        return a ** root_exponent(field)

    return Formula(pow_p58, f"{field.prefix}_pow_p58")


def trace_with_powers(
    formula: Formula,
    variants: Variants,
    field: Field,
    *,
    eager: bool = False,
    called: Mapping[int, Program] | None = None,
) -> Trace:
    """Trace a formula, which calls the field's shared power and those in `called`."""
    powers = dict(called or {})
    if field.shares_root_power and formula is not root_power(field):
        power = build_program(root_power(field), variants, field, eager=eager)
        powers[root_exponent(field)] = power
    return trace(formula, field, powers, scaling="scale_add" in variants)


class NotStraight(UsageError):
    """A formula has loops or strings of bits, so it is no single field program."""


def build_program(
    formula: Formula,
    variants: Variants,
    field: Field,
    *,
    eager: bool = False,
    omit: int | None = None,
    called: Mapping[int, Program] | None = None,
) -> Program:
    """Trace a formula and place its reductions; `place_reductions` explains the options."""
    traced = trace_with_powers(formula, variants, field, eager=eager, called=called)
    if not traced.is_straight:
        raise NotStraight(
            f"{traced.program.origin} has a loop or a string of bits, and only straight lines of "
            "field operations are analysed.\n  Analyse a part of it, such as the loop's step. It "
            "can be emitted whole, with --emit or emit()."
        )
    encoded = [p.name for p in traced.program.parameters if formula.encodes(p.name)]
    return place_reductions(traced.program, encoded, variants, eager=eager, omit=omit)
