"""Prints a formula's driver: the C function that runs its stages. og_bits.h has its helpers."""

import textwrap
from collections.abc import Iterable, Iterator

from opaquegen.codegen.formulas.c_printer import comment, origin_lines, signature, wrapped
from opaquegen.codegen.formulas.loop_tracer import Slice
from opaquegen.codegen.formulas.program import Node, NodeKind, Parameter
from opaquegen.codegen.formulas.stages import Action, Call, Driver, Repetition

_WIDTH, _INDENT = 92, " " * 4


def _call(function: str, *arguments: object) -> Iterator[str]:
    listed = ", ".join(str(argument).replace(" ", "~") for argument in arguments)
    lines = textwrap.wrap(
        f"{function}({listed});", _WIDTH, subsequent_indent=_INDENT, break_long_words=False
    )
    return (line.replace("~", " ") for line in lines)


class _Printer:
    def __init__(self, driver: Driver) -> None:
        self.driver, self.formula = driver, driver.formula
        self.read: set[str] = set()  # the names of the variables and parameters that were used

    def _variable(self, variable: Parameter) -> str:
        """The variable as an argument."""
        self.read.add(variable.name)
        needs_address = variable in self.driver.variables and not variable.bit_length
        return "&" * needs_address + variable.name

    def _address(self, value: Node) -> str:
        place = self.driver.places[value]
        self.read.add(place.parameter)
        is_own = any(variable.name == place.parameter for variable in self.driver.variables)
        if place.name:
            return f"&{place.parameter}{'.' if is_own else '->'}{place.name}"
        return "&" * (is_own and place.kind is NodeKind.ELEMENT) + place.parameter

    def _bits(self, piece: Node) -> tuple[str, str, int]:
        """A slice's buffer, start and length."""
        assert isinstance(piece, Slice)
        return self._address(piece.inputs[0]), str(piece.start), piece.number

    def _argument(self, argument: Parameter | Node) -> str:
        if isinstance(argument, Parameter):
            return self._variable(argument)
        return "og_bits_get({}, {}, {})".format(*self._bits(argument.inputs[0]))

    def _moved(self, step: Node) -> Iterator[str]:
        target, words = self._address(step), self.formula.field.words
        if step.operation == "load":
            yield from _call(
                "og_bits_to_words", f"{target[1:]}.word", words, *self._bits(step.inputs[0])
            )
        elif step.operation == "store":
            source = f"{self._address(step.inputs[0])[1:]}.word"
            yield from _call("og_bits_from_words", target, f"sizeof {target}", source, words)
        elif not step.inputs:
            yield from _call("og_bits_from_words", target, f"sizeof {target}", 0, 0)
        else:
            filled = 0
            for piece in step.inputs:
                yield from _call("og_bits_append", target, filled, *self._bits(piece))
                filled += piece.number

    def _repetition(self, action: Repetition) -> Iterator[str]:
        copy, counts, count = (
            self.formula.field.symbol("copy"),
            action.loop.counts,
            action.loop.counter,
        )
        for member, value in zip(action.state.members, action.first, strict=True):
            yield from _call(copy, f"&{member}", self._address(value))
        test = f"{count} {'<=' if counts.step > 0 else '>='} {counts[-1]}"
        advance = f"{count} {'+=' if counts.step > 0 else '-='} {abs(counts.step)}"
        yield f"for (int32_t {count} = {counts[0]}; {test}; {advance}) {{"
        yield from (_INDENT + line for line in self._actions(action.body))
        yield "}"

    def _actions(self, actions: Iterable[Action]) -> Iterator[str]:
        for action in actions:
            if isinstance(action, Call):
                start = "og_result = " * (action.stage.returned is not None) + action.stage.name
                yield from _call(start, *map(self._argument, action.arguments))
            elif isinstance(action, Repetition):
                yield from self._repetition(action)
            else:
                yield from self._moved(action)

    def _bit_outputs(self) -> Iterator[str]:
        """These come last, since each may be the same array as an input."""
        outputs = {m: v for m, v in self.formula.outputs.items() if m.kind is NodeKind.BITS}
        for member, piece in outputs.items():
            yield from _call("og_bits_append", member.parameter, 0, *self._bits(piece))

    def lines(self) -> list[str]:
        statements = [*self._actions(self.driver.body), *self._bit_outputs()]
        declarations = [
            f"uint8_t {each.name}[{-(-each.bit_length // 8)}];"
            if each.bit_length
            else f"{each.type_name} {each.name};"
            for each in self.driver.variables
        ]
        inputs = (
            parameter.name for parameter in self.formula.parameters if not parameter.is_output
        )
        statements[:0] = [f"(void){name};" for name in inputs if name not in self.read]
        if self.formula.returned:
            declarations.append("uint32_t og_result;")
            statements.append("return og_result;")
        return [*declarations, "", *statements] if declarations else statements


def definition(driver: Driver, name: str) -> str:
    formula = driver.formula
    summary = wrapped(formula.summary)
    head = signature(name, formula.parameters, formula.returned is not None)
    body = textwrap.indent("\n".join(_Printer(driver).lines()), _INDENT)
    return f"{comment([*origin_lines(formula), *summary])}\n{head}\n{{\n{body}\n}}"
