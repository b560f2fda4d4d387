"""The analysis of one formula, as users and the command line see it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any

from opaquegen.codegen.analysis import sizes, tables
from opaquegen.codegen.analysis.interpreter import as_held, as_plain, moves, results
from opaquegen.codegen.analysis.results import Reduction, Row
from opaquegen.codegen.analysis.witness import find_witness, is_canonical_where_needed
from opaquegen.codegen.emitted.folder import write_folder
from opaquegen.codegen.emitted.loading import reference_to
from opaquegen.codegen.emitted.request import Request
from opaquegen.codegen.fields import P25519, Field, field_of
from opaquegen.codegen.formulas import c_printer
from opaquegen.codegen.formulas.bounds import bound_name
from opaquegen.codegen.formulas.expression import expression, label, operand
from opaquegen.codegen.formulas.library import build_program
from opaquegen.codegen.formulas.order import authors_order
from opaquegen.codegen.formulas.program import Node, NodeKind, Program
from opaquegen.codegen.formulas.storage import allocate
from opaquegen.codegen.formulas.strategy import Strategy
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.options import PROFILES, Options
from opaquegen.codegen.parts.retired import RETIRED
from opaquegen.codegen.targets.armv7em.convention import fits_accumulator
from opaquegen.codegen.targets.armv7em.emitter import formula_printer as thumb_printer
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.errors import UsageError
from opaquegen.user_files import as_path

# The formula's steps, times the reductions that are searched. Each search runs it many times.
_MOST_SEARCHED_STEPS = 10_000


def _routine_cycles(program: Program, *, eager: bool) -> int:
    compiled = compiled_field_routines(program.field, False)
    reduce = compiled.get("reduce_tight", compiled["reduce"])
    total = 0
    for move in moves(program):
        if move.step.callee:
            total += _routine_cycles(move.step.callee, eager=eager)
        elif move.routine:
            repeats = move.step.number if move.step.operation == "square_times" else 1
            total += repeats * compiled[move.routine].cycles + eager * (repeats - 1) * reduce.cycles
    return total


def _check_input(value: Node, given: Any, field: Field) -> None:
    count = value.member.entries if value.member else 1
    is_table = value.kind is NodeKind.TABLE
    numbers = given if is_table else [given]

    def fits(number: object) -> bool:
        if not isinstance(number, int):
            return False
        is_element = value.kind is not NodeKind.WORD
        return number in value.bound or (is_element and field.held(number) in value.bound)

    enough = isinstance(numbers, Sequence) and len(numbers) >= count
    if not enough or not all(map(fits, numbers)):
        wanted = f"a list of {count} values, each" if is_table else "a value that is"
        raise UsageError(f"give the input {value.name} {wanted} {value.bound.name}.")


class Analysis:
    """Where a formula's reductions go, and why. Get one from `analyze` or `analyze_library`."""

    def __init__(self, formula: Formula, field: Field, placement: str, folding: str = "p") -> None:
        self._strategy = Strategy(placement, folding)
        self._strategy.check(field)
        self.foldings: tuple[str, ...] = field.foldings
        self.modulus: int = field.p
        self.limits: dict[str, int] = {
            bound.name: bound.limit for bound in (field.canonical, field.tight, field.loose)
        }
        self._formula, self._field, self._variants = formula, field, self._strategy.variants
        self._eager = self._strategy.eager
        self._program = self._build()
        self.name: str = self._program.name
        self.origin: str = self._program.origin

    def _build(self, *, eager: bool = False, omit: int | None = None) -> Program:
        eager = eager or self._eager
        return build_program(self._formula, self._variants, self._field, eager=eager, omit=omit)

    @cached_property
    def values(self) -> tuple[Row, ...]:
        """The inputs, then the steps in the order of the C function."""
        program = self._program
        steps = authors_order(program)
        slots = allocate(program, steps).slots
        position = {value: index for index, value in enumerate([*program.inputs, *steps])}

        def row(value: Node) -> Row:
            users = [position[step] for step in steps if value in step.inputs]
            is_word = value.kind is NodeKind.WORD
            return Row(
                name=label(program, value),
                expression=expression(value) if value.inputs else "input",
                routine=value.callee.short_name if value.callee else value.variant,
                bound=value.bound.name if is_word else bound_name(value.bound, self._field),
                limit=value.bound.limit,
                reason=value.reason,
                source=str(value.source) if value.source.line else "",
                operands=tuple(position[v] for v in value.inputs if v in position),
                slot=slots.get(value),
                last_use=len(position)
                if value in program.results
                else max(users, default=position[value]),
                headroom=sizes.headroom(value, self._field),
                bound_reason=sizes.bound_reason(value, self._field),
                unreduced=sizes.unreduced(value),
            )

        return tuple(map(row, position))

    @cached_property
    def reductions(self) -> tuple[Reduction, ...]:
        """Every full reduction. The first use searches for witnesses, which can take seconds."""
        searched = max(1, _MOST_SEARCHED_STEPS // max(1, len(self._program.steps)))
        return tuple(
            self._reduction(number, step, search=number < searched)
            for number, step in enumerate(self._reduction_steps)
        )

    def _reduction(self, number: int, step: Node, *, search: bool) -> Reduction:
        source = str(step.source if step.source.line else self.origin)
        found = Reduction(operand(step.inputs[0]), step.reason, source, None, searched=search)
        if not search:
            return found
        weakened = self._build(omit=number)
        if is_canonical_where_needed(self._formula, weakened):
            return replace(found, redundant=True)
        return replace(found, witness=find_witness(self._formula, self._program, step, weakened))

    @property
    def _reduction_steps(self) -> list[Node]:
        return [step for step in self._program.steps if step.operation == "reduce"]

    @cached_property
    def cycles(self) -> int:
        """Modelled Cortex-M4 cycles inside field routines, without the loads and stores between."""
        return _routine_cycles(self._program, eager=self._eager)

    @cached_property
    def cycles_saved(self) -> int:
        """The modelled cycles saved, compared with reducing fully after every operation."""
        return _routine_cycles(self._build(eager=True), eager=True) - self.cycles

    def run(
        self, inputs: Mapping[str, int | Sequence[int]], *, without: int | None = None
    ) -> dict[str, int]:
        """Run the Cortex-M4 word programs, leaving out the reduction numbered `without`.

        Inputs and results go by name, such as "p.x". A bit that is returned is called "returned".
        They are values, which this converts to and from Montgomery's form if the field has that.
        """
        if without is not None and without not in range(len(self._reduction_steps)):
            raise UsageError(f"{self.origin} has no reduction numbered {without}.")
        if not isinstance(inputs, Mapping):
            raise UsageError(f'give the inputs by name, as in {{"a": 1}}, not as {inputs!r}.')
        for value in self._program.inputs:
            _check_input(value, inputs.get(value.name), self._field)
        program = self._build(omit=without)
        return as_plain(program, results(program, as_held(program, inputs)))

    def c_source(self) -> str:
        return c_printer.definition(self._program)

    def assembly(self) -> str:
        if not fits_accumulator(self._field.words):
            raise UsageError(
                "a formula over more than 256 bits is C on every target, and only the routines "
                "that it calls are assembly. Use c_source() or emit()."
            )
        return thumb_printer.definition(self._program)

    def emit(self, folder: str | PathLike[str]) -> list[str]:
        """Prove the formula and write it, with the routines it needs, as C and as assembly."""
        request = Request((self._formula,), self._field, self._strategy)
        # What a library's formula takes and gives is not all in its function.
        is_plain = not self._formula.name
        reference = reference_to(self._formula.function) if is_plain else None
        return write_folder(as_path(folder, "folder"), request, [reference])

    def __repr__(self) -> str:
        return f"<Analysis of {self.origin}>"

    def _repr_html_(self) -> str:
        return tables.as_html(self)


def analyze(
    formula: Callable[..., Any],
    *,
    placement: str = "cheapest",
    canonical: bool = False,
    modulus: int | str = P25519.p,
    folding: str = "p",
) -> Analysis:
    """Analyse a function of field elements. Raises `UsageError` if it cannot become code.

    `modulus` is an odd prime of up to 521 bits. `folding` is "p", or "2p" to fold only modulo 2p.
    `placement` is "cheapest", "folded" to fold every sum even if it would fit, or "eager" to reduce
    fully after every operation; "2p" is "cheapest" with that folding. `canonical` reduces the
    results fully, as for encoding.
    """
    return Analysis(Formula(formula, all_encoded=canonical), field_of(modulus), placement, folding)


def analyze_library(*, placement: str = "cheapest", folding: str = "p") -> dict[str, Analysis]:
    """The analysis of every formula, by its name in C, with the `fast` profile's routines."""
    analyses: dict[str, Analysis] = {}
    choices = placement, folding
    for recipe in (Options(profile=profile).recipe for profile in PROFILES):
        for group in (group for part in recipe.parts for group in part.formulas(recipe)):
            for formula in group.formulas:
                if f"og_{formula.name}" not in analyses:
                    analyses[f"og_{formula.name}"] = Analysis(formula, group.field, *choices)
    return analyses | {f"og_{each.name}": Analysis(each, P25519, *choices) for each in RETIRED}
