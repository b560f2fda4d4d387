"""Prints a field program as a C function that calls the field routines."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.formulas.bounds import bound_name
from opaquegen.codegen.formulas.expression import equation
from opaquegen.codegen.formulas.order import authors_order
from opaquegen.codegen.formulas.program import Member, Node, NodeKind, Parameter, Program, Structure
from opaquegen.codegen.formulas.storage import allocate
from opaquegen.codegen.render import c_words

_WIDTH = 100
_BIT_OPERATIONS = {"and": "{0} & {1}", "or": "{0} | {1}", "not": "{0} ^ 1"}


def comment_text(text: str) -> str:
    """A user's words, made safe inside a C or assembly comment."""
    printable = "".join(c if " " <= c <= "~" and c not in '\\"' else "?" for c in text)
    return printable.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?")


def constant_symbol(constant: Node) -> str:
    if constant.name.startswith("0x"):
        return f"fe_{constant.name}"
    words = constant.name.replace("-", "minus_").replace("2*", "twice_")
    return f"fe_{words.lower()}"


def constant_definition(constant: Node, field: Field) -> str:
    body = c_words(constant.number, field.words)
    return f"static const {field.c_type} {constant_symbol(constant)} = {{{{\n    {body}\n}}}};"


def structure_definitions(parameter: Parameter, field: Field) -> list[str]:
    """The C types that a parameter needs, each after those that it holds."""
    entries = max(member.entries for member in parameter.members)

    def definitions(structure: Structure) -> Iterator[str]:
        declared: list[tuple[str, str]] = []
        for name, shape in structure.members:
            if isinstance(shape, Structure):
                yield from definitions(shape)
                declared.append((shape.type_name, name))
            else:
                declared.append((field.c_type, name + f"[{entries}]" * (shape is NodeKind.TABLE)))
        lines = (
            f"{c_type} {', '.join(name for _, name in group)};"
            for c_type, group in groupby(declared, itemgetter(0))
        )
        body = "\n".join(
            textwrap.fill(line, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
            for line in lines
        )
        yield f"typedef struct {{\n{body}\n}} {structure.type_name};"

    return list(definitions(parameter.structure)) if parameter.structure else []


def prototype(program: Program) -> str:
    return signature(program.name, program.parameters, program.returned is not None)


def signature(name: str, declared: Iterable[Parameter], returns_bit: bool) -> str:
    def declare(parameter: Parameter) -> str:
        if parameter.by_value:
            return f"{parameter.type_name}~{parameter.name}"
        qualifier = "" if parameter.is_output else "const~"
        if parameter.bit_length:
            return f"{qualifier}uint8_t~{parameter.name}[{-(-parameter.bit_length // 8)}]"
        return f"{qualifier}{parameter.type_name}~*{parameter.name}"

    head = f"{'uint32_t' if returns_bit else 'void'} {name}("
    parameters = ", ".join(map(declare, declared)) + ")"
    lines = textwrap.wrap(
        parameters,
        _WIDTH - 1,
        initial_indent=head,
        subsequent_indent=" " * len(head),
        break_long_words=False,
    )
    return "\n".join(lines).replace("~", " ")


def _bounds(program: Program, values: Iterable[tuple[Member | None, Node]]) -> str:
    """For instance "p loose, s canonical": for each parameter, the bound of its loosest member."""
    loosest: dict[str, Node] = {}
    for member, value in sorted(values, key=lambda pair: pair[1].bound.limit):
        if member is not None:
            loosest[member.parameter] = value
    return ", ".join(
        f"{p.name} {v.bound.name if p.by_value else bound_name(v.bound, program.field)}"
        for p in program.parameters
        if (v := loosest.get(p.name))
    )


def wrapped(text: str) -> list[str]:
    """The lines of a comment with this text."""
    return textwrap.wrap(comment_text(text), _WIDTH - 6)


def contract_lines(program: Program) -> list[str]:
    lines = wrapped(program.summary)
    lines.append(f"Takes {_bounds(program, ((v.member, v) for v in program.inputs))}.")
    if program.outputs:
        lines[-1] += f" Gives {_bounds(program, program.outputs.items())}."
    return lines


def origin_lines(program: Program) -> list[str]:
    origin = comment_text(program.origin)
    return [f"Generated from {origin}; edit that and regenerate."] if origin else []


def comment(lines: list[str]) -> str:
    return "/* " + "\n * ".join(lines) + " */"


def declaration(program: Program) -> str:
    return f"{comment(contract_lines(program))}\n{prototype(program)};"


def remark(program: Program, step: Node) -> str:
    """A step's bound, and the reason for a cheaper variant or a reduction."""
    if step.kind is NodeKind.WORD:
        return ""
    return bound_name(step.bound, program.field) + (step.reason and f", as {step.reason}")


def _address(member: Member) -> str:
    if not member.name:
        return member.parameter
    return f"{'&' if member.kind is NodeKind.ELEMENT else ''}{member.parameter}->{member.name}"


class _Function:
    def __init__(self, program: Program) -> None:
        self.program, self.order = program, authors_order(program)
        self.field = program.field
        self.storage = allocate(program, self.order)

    def _text(self, value: Node) -> str:
        """An element's address, or a word's value."""
        if member := value.member or self.storage.in_place.get(value):
            return _address(member)
        if value.operation == "constant":
            return (
                f"&{constant_symbol(value)}"
                if value.kind is NodeKind.ELEMENT
                else str(value.number)
            )
        if value.kind is NodeKind.WORD:
            return value.name or f"({self._bit(value)})"
        return value.name or self._borrowed_name(value)

    def _bit(self, step: Node) -> str:
        pattern = _BIT_OPERATIONS.get(step.operation, self.field.symbol(step.operation) + "({0})")
        return pattern.format(*map(self._text, step.inputs))

    def _borrowed_name(self, value: Node) -> str:
        """A value without a name borrows that of the step which overwrites it in the same slot."""
        user = self.order[min(self.storage.last_use[value], len(self.order) - 1)]
        slot = self.storage.slots[value]
        in_place = user is not value and self.storage.slots.get(user) == slot
        return self._text(user) if in_place else f"&slot[{slot}]"

    def _declarations(self) -> list[str]:
        if not self.storage.slots:
            return []
        slots = f"{self.field.c_type} slot[{self.storage.slot_count}];"
        lines = [f"{slots} /* names in one declaration share storage */"]
        for slot in range(self.storage.slot_count):
            names = [v.name for v, s in self.storage.slots.items() if s == slot and v.name]
            if names:
                text = ", ".join(f"*const~{name}~=~&slot[{slot}]" for name in names)
                wrapped = textwrap.wrap(
                    f"{self.field.c_type} {text};", _WIDTH - 4, subsequent_indent=" " * 6
                )
                lines += [line.replace("~", " ") for line in wrapped]
        return [*lines, ""]

    def _statement(self, step: Node) -> str:
        if step.kind is NodeKind.WORD:
            return f"const uint32_t {step.name} = {self._bit(step)};"
        operands = [self._text(value) for value in step.inputs]
        if step.operation == "square_times":
            routine, operands = step.operation, [*operands, str(step.number)]
        else:
            routine = step.variant or step.operation
        function = step.callee.name if step.callee else self.field.symbol(routine)
        return f"{function}({', '.join([self._text(step), *operands])});"

    def _statements(self) -> list[str]:
        steps = [step for step in self.order if step.name or step.kind is not NodeKind.WORD]
        statements = [self._statement(step) for step in steps]
        column = min(max(map(len, statements), default=0), 40)
        lines = []
        for step, statement in zip(steps, statements, strict=True):
            noteworthy = step.name or step.reason or step in self.program.outputs.values()
            if step.kind is NodeKind.WORD or not noteworthy:
                lines.append(statement)
                continue
            note = f"{equation(self.program, step)}: {remark(self.program, step)}"
            if len(line := f"{statement:{column}} /* {note} */") <= _WIDTH - 4:
                lines.append(line)
            else:
                lines += [*comment(textwrap.wrap(note, _WIDTH - 10)).splitlines(), statement]
        return lines

    def lines(self) -> list[str]:
        read = {v.member.parameter for step in self.order for v in step.inputs if v.member}
        read |= {v.member.parameter for v in self.program.results if v.member}
        unused = [p.name for p in self.program.parameters if not p.is_output and p.name not in read]
        body = [*self._declarations(), *(f"(void){name};" for name in unused), *self._statements()]
        for member, value in self.storage.deferred.items():
            body.append(f"{self.field.symbol('copy')}({_address(member)}, {self._text(value)});")
        if self.program.returned:
            body.append(f"return {self._text(self.program.returned)};")
        return body


def definition(program: Program) -> str:
    header = comment([*origin_lines(program), *contract_lines(program)])
    body = textwrap.indent("\n".join(_Function(program).lines()), "    ")
    return f"{header}\n{prototype(program)}\n{{\n{body}\n}}"
