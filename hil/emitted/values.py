"""Turns the values that a formula takes and gives into the bytes of its C parameters, and back."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

from opaquegen.codegen.emitted.functions import Function
from opaquegen.codegen.fields import Field
from opaquegen.codegen.formulas.program import Parameter
from opaquegen.codegen.formulas.trace import call_formula
from opaquegen.errors import UsageError
from opaquegen.reference.field import Residue, Truth
from opaquegen.reference.formulas import Bits, leaves

Raw = bytes | int
"""A C argument: a condition's number, or else the bytes behind a pointer."""


def byte_count(parameter: Parameter, field: Field) -> int:
    return -(-parameter.bit_length // 8) or 4 * field.words * len(parameter.members)


def pack(numbers: Sequence[int], field: Field) -> bytes:
    """Elements in memory, given the numbers that their words hold."""
    return b"".join(number.to_bytes(4 * field.words, "little") for number in numbers)


def unpack(data: bytes, field: Field) -> list[int]:
    size = 4 * field.words
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


def to_raw(value: Any, parameter: Parameter, field: Field) -> Raw:
    """Besides what a formula takes, this accepts ints, bools, bytes, and tuples for dataclasses."""
    if parameter.by_value:
        if not isinstance(value, Truth | int) or (isinstance(value, int) and value not in (0, 1)):
            raise UsageError(f"give {parameter.name} as True or False, not {value!r}.")
        return int(bool(value))
    if parameter.bit_length:
        return _raw_bits(value, parameter, field)
    numbers = leaves(value)
    if len(numbers) != len(parameter.members) or not all(
        isinstance(each, int) or (isinstance(each, Residue) and each.modulus == field.p)
        for each in numbers
    ):
        wanted = ", ".join(map(str, parameter.members))
        raise UsageError(f"give {wanted} as ints or as residues modulo {field}, not {value!r}.")
    return pack([field.held(int(each) % field.p) for each in numbers], field)


def _raw_bits(value: Any, parameter: Parameter, field: Field) -> bytes:
    length, size = parameter.bit_length, byte_count(parameter, field)
    if isinstance(value, bytes | bytearray) and len(value) == size:
        return bytes(value)
    if isinstance(value, Bits) and len(value) == length:
        return bytes(value)
    if isinstance(value, int) and 0 <= value < 1 << length:
        return value.to_bytes(size, "little")
    raise UsageError(
        f"give {parameter.name} as {length} Bits, as {size} bytes, or as an int below 2^{length}, "
        f"not {value!r}."
    )


def from_raw(raw: Raw, parameter: Parameter, field: Field) -> Any:
    if isinstance(raw, int):
        return Truth(bool(raw))
    if length := parameter.bit_length:
        return Bits(int.from_bytes(raw, "little") % (1 << length), length, field.p)
    elements = (Residue(field.plain(number), field.p) for number in unpack(raw, field))
    return parameter.structure.instance(elements) if parameter.structure else next(elements)


def python_results(function: Function, inputs: Sequence[Raw]) -> tuple[list[Raw], int]:
    """Run the formula's Python. Gives its outputs, fully reduced, and its bit, or else 0."""
    field = function.traced.field
    arguments = [from_raw(raw, p, field) for raw, p in zip(inputs, function.inputs, strict=True)]
    try:
        with redirect_stdout(sys.stderr):  # what it prints must not land in a JSON report
            returned = call_formula(function.python, arguments)
    except Exception as error:  # a user's formula may raise anything
        raise UsageError(
            f"{function.traced.origin} fails on numbers: {type(error).__name__}: {error}"
        ) from error
    results = list(returned) if isinstance(returned, tuple) else [returned]
    bit = int(bool(results.pop(function.returned_at))) if function.traced.returned else 0
    return [to_raw(r, p, field) for r, p in zip(results, function.outputs, strict=True)], bit


def as_python(function: Function, outputs: Sequence[Raw], bit: int) -> Any:
    """C's results in the form in which the Python function returns them."""
    field = function.traced.field
    results = [from_raw(raw, p, field) for raw, p in zip(outputs, function.outputs, strict=True)]
    if function.traced.returned:
        results.insert(function.returned_at, Truth(bool(bit)))
    return tuple(results) if len(results) > 1 else results[0]
