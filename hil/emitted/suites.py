"""The cases and the benchmarks of an emitted folder: one suite for its field, one for the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from opaquegen.codegen.emitted.folder import EmittedFolder
from opaquegen.codegen.emitted.functions import Function, routines_of
from opaquegen.codegen.fields import Field
from opaquegen.codegen.formulas.program import Parameter
from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.parameters import Fixed, Number
from opaquegen.hil.emitted.operations import FormulaOperation, operation_of
from opaquegen.hil.emitted.values import Raw, byte_count, pack
from opaquegen.hil.kit.case import Case, Check, edge_value
from opaquegen.hil.kit.recorder import Recorder
from opaquegen.hil.kit.suite import Section, Suite

_MIXED_EDGE_CASES = 8
_WORD = 2**32 - 1
_LARGEST_TABLE = 8

Draw = Callable[[int], int]
"""Gives a number below its argument."""


def _edges(field: Field, limit: int) -> list[int]:
    """Numbers below the limit at which carries, reductions and comparisons change."""
    p, top = field.p, limit - 1
    alternate_words = sum(_WORD << shift for shift in range(0, limit.bit_length(), 64))
    numbers = (0, 1, field.held(1), field.held(p - 1), p - 1, p, p + 1, top, top // p * p)
    return [number % limit for number in (*numbers, limit // 2, alternate_words)]


def _carry_prone(random: Random, field: Field, limit: int) -> int:
    """An edge, or a number some of whose words are all zeros or all ones."""
    if random.randrange(8) == 0:
        return random.choice(_edges(field, limit))
    words = (
        random.choice([0, _WORD, random.getrandbits(32), random.getrandbits(32)])
        for _ in range(0, limit.bit_length(), 32)
    )
    return sum(word << 32 * index for index, word in enumerate(words)) % limit


def _raw(parameter: Parameter, field: Field, draw: Draw) -> Raw:
    if parameter.by_value:
        return draw(2)
    if parameter.bit_length:
        size = byte_count(parameter, field)
        return draw(1 << 8 * size).to_bytes(size, "little")  # the spare bits must be ignored
    return pack([draw(field.loose.limit) for _ in parameter.members], field)


def arguments_for(operation: FormulaOperation, draw: Draw) -> dict[str, Any]:
    function = operation.emitted
    return operation.arguments([_raw(p, function.traced.field, draw) for p in function.inputs])


def _fixed_cases(operations: Sequence[FormulaOperation], field: Field) -> Iterator[Case]:
    def same_edge(index: int, limit: int) -> int:
        return _edges(field, limit)[index]

    def any_edge(random: Random, limit: int) -> int:
        return random.choice(_edges(field, limit))

    for operation in operations:
        draws = [partial(same_edge, index) for index in range(len(_edges(field, field.p)))]
        draws += [partial(any_edge, Random(operation.name))] * _MIXED_EDGE_CASES
        yield from (edge_value(operation.name, **arguments_for(operation, draw)) for draw in draws)


def _random_case(operation: FormulaOperation, check: Check, random: Random) -> None:
    field = operation.emitted.traced.field
    check(operation.name, **arguments_for(operation, partial(_carry_prone, random, field)))
    check(operation.name, **arguments_for(operation, random.randrange))


def _bench_functions(operations: Sequence[FormulaOperation], bench: Recorder) -> None:
    for operation in operations:
        arguments = arguments_for(operation, Random(0).randrange)
        row, _ = bench.run(replace(operation, returns_status=False), arguments)
        bench.total(operation.name, row)


def _bench_field(field: Field, operations: Sequence[FormulaOperation], bench: Recorder) -> None:
    """The routines as assembly calls them, where they chain through registers, and as C does."""
    # One layout suits them all: r1 and r2 point to factors, r8 to an element or a table, and r9
    # or r10 holds a bit.
    size = 4 * field.words
    registers = (
        Number("r0", 0),
        *(Fixed(name, size, aligned=True) for name in "ab"),
        *(Number(f"r{number}", 0) for number in range(3, 8)),
        Fixed("table", _LARGEST_TABLE * size, aligned=True),
        *(Number(f"r{number}", 1) for number in (9, 10)),
    )
    operands = {"a": bytes(size), "b": bytes(size), "table": bytes(_LARGEST_TABLE * size)}
    for name in field.routines():
        if (symbol := f"{field.symbol(name)}_regs") in bench.symbols:
            routine = Operation(symbol.removeprefix("og_"), "", registers, dict, False)
            row, _ = bench.run(routine, operands, all_in_registers=True)
            bench.total(f"fe_{name}_regs", row)
    _bench_functions(operations, bench)


def suites_of(folder: EmittedFolder) -> list[Suite]:
    field, header = folder.request.field, folder.request.file_name("og_formula.h")

    def suite(name: str, functions: Sequence[Function], bench: Callable[..., None]) -> Suite:
        operations = [operation_of(function, header) for function in functions]
        return Suite(
            name,
            by_name(*operations),
            partial(_fixed_cases, operations, field),
            {each.name: partial(_random_case, each) for each in operations},
            section=Section(
                name, partial(bench, operations), f"{folder.request.function_prefix}\\w+"
            ),
        )

    return [
        suite("field", routines_of(folder.request), partial(_bench_field, field)),
        suite("formulas", folder.functions, _bench_functions),
    ]
