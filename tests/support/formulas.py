"""Calls a field program's compiled function, and runs its Python for comparison."""

import ctypes
from dataclasses import fields, is_dataclass
from inspect import signature
from typing import get_origin, get_type_hints

from hypothesis import strategies as st

from opaquegen.codegen.analysis.interpreter import RETURNED
from opaquegen.codegen.formulas.program import NodeKind
from opaquegen.reference.field import Bit, Residue, Truth
from opaquegen.testing import integers_below


def inputs_of(program):
    """Edge-weighted inputs by name, each within the bound that the program takes."""

    def numbers(value):
        one = integers_below(value.bound.limit, program.field.p)
        entries = value.member.entries
        return st.lists(one, min_size=entries, max_size=entries) if entries > 1 else one

    return st.fixed_dictionaries({value.name: numbers(value) for value in program.inputs})


def python_results(function, program, inputs):
    """What the formula gives on residues, named as the program names its results."""

    def lift(number):
        if not isinstance(number, int):
            return [*map(lift, number)]
        return Residue(program.field.plain(number), program.field.p)

    hints, arguments = get_type_hints(function), []
    taken = (parameter for parameter in program.parameters if not parameter.is_output)
    for name, parameter in zip(signature(function).parameters, taken, strict=False):
        numbers = [inputs[str(member)] for member in parameter.members]
        if parameter.by_value:
            arguments.append(Truth(bool(numbers[0])) if hints[name] is Bit else numbers[0])
        elif parameter.members[0].name:
            arguments.append((get_origin(hints[name]) or hints[name])(*map(lift, numbers)))
        else:
            arguments.append(lift(numbers[0]))
    returned, elements, bits = function(*arguments), [], {}
    for result in returned if isinstance(returned, tuple) else [returned]:
        if isinstance(result, Truth):
            bits[RETURNED] = int(bool(result))
        elif is_dataclass(result) and not isinstance(result, Residue):
            elements += [getattr(result, field.name) for field in fields(result)]
        else:
            elements.append(result)
    return dict(zip(map(str, program.outputs), map(int, elements), strict=True)) | bits


class Host:
    """A ctypes library behind the part of `Machine`'s interface that `call` uses."""

    def __init__(self, library):
        self.library, self.buffers = library, []

    def alloc(self, content):
        self.buffers.append(ctypes.create_string_buffer(content, len(content)))
        return ctypes.addressof(self.buffers[-1])

    def free_all(self):
        self.buffers.clear()

    def read(self, address, size):
        return ctypes.string_at(address, size)

    def run(self, name, arguments):
        return self.library[name](*map(ctypes.c_size_t, arguments))


def call(target, program, inputs, in_place=False):
    """Run on a `Host` or a `Machine`. `in_place` makes outputs the same objects as inputs."""
    size, arguments = 4 * program.field.words, {}
    target.free_all()
    for parameter in (p for p in program.parameters if not p.is_output):
        numbers = []
        for member in parameter.members:
            given = inputs[str(member)]
            numbers += given if member.kind is NodeKind.TABLE else [given]
        content = b"".join(number.to_bytes(size, "little") for number in numbers)
        arguments[parameter] = numbers[0] if parameter.by_value else target.alloc(content)
    shareable = list(arguments) if in_place else []
    for output in (p for p in program.parameters if p.is_output):
        twin = next((p for p in shareable if p.type_name == output.type_name), None)
        if twin:
            shareable.remove(twin)
        arguments[output] = arguments.get(twin) or target.alloc(
            b"\xee" * size * len(output.members)
        )
    words = [arguments[parameter] for parameter in program.parameters]
    if isinstance(target, Host):
        returned = target.run(program.name, words)
    else:
        returned = target.call(program.name, *words).r0
    results = {RETURNED: returned} if program.returned else {}
    for member in program.outputs:
        address = arguments[program.parameter(member)] + size * member.offset
        results[str(member)] = int.from_bytes(target.read(address, size), "little")
    return results


def assert_agrees(target, function, program, inputs, in_place=False):
    got = call(target, program, inputs, in_place)
    for member, value in program.outputs.items():
        assert got[str(member)] in value.bound, member
    field = program.field
    residues = {
        name: n if name == RETURNED else field.plain(n) % field.p for name, n in got.items()
    }
    assert residues == python_results(function, program, inputs)
