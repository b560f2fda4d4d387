"""Print a word program as a portable C99 function. Its file must include "og_words.h"."""

import textwrap
from collections.abc import Mapping

from opaquegen.codegen.words.contract import Contract, Operand
from opaquegen.codegen.words.program import Op, Routine, Step, Word, WordValue

# The struct, with a member `word[]`, that holds an operand: one for all, or one for each by
# name. An operand without one is a plain array.
Types = str | Mapping[str, str]

_INDENT = "    "
_WIDTH = 100
_LOGIC = {Op.AND: "{} & {}", Op.OR: "{} | {}", Op.XOR: "{} ^ {}", Op.MASK: "og_mask({})"}
_SHIFTS = {
    Op.SHIFT_LEFT: "{} << {}",
    Op.SHIFT_RIGHT: "{} >> {}",
    Op.SHIFT_RIGHT_SIGNED: "og_shift_signed({}, {})",
}


def c_prototype(contract: Contract, types: Types) -> str:
    """The declaration, without a semicolon. One-word operands and results go by value."""
    parameters = [_parameter(operand, types, "const ") for operand in contract.operands]
    if contract.result.words == 1:
        return f"uint32_t og_{contract.name}({', '.join(parameters)})"
    parameters.insert(0, _parameter(contract.result, types, ""))
    return f"void og_{contract.name}({', '.join(parameters)})"


def c_comment(contract: Contract) -> str:
    """The contract, as a comment for the declaration or the definition."""
    result = contract.result
    text = (
        f"{contract.summary[0].upper()}{contract.summary[1:]}: {contract.promise}. "
        f"Requires {contract.requirement}."
    )
    if result.words > 1:
        text += f" {result.name} may be an operand."
    return "\n".join(_comment(text, _WIDTH))


def c_function(routine: Routine, types: Types, *, static: bool = False) -> str:
    """The definition. It writes the result last, so that may overlap the operands."""
    body = _Body(routine, types)
    statements = body.statements()
    lines = [*body.declarations(), *statements]
    return "\n".join(
        [
            c_comment(routine.contract),
            ("static " if static else "") + c_prototype(routine.contract, types),
            "{",
            *(_INDENT + line if line else "" for line in lines),
            "}\n",
        ]
    )


def _comment(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(text, width - len(" */"), initial_indent="/* ", subsequent_indent=" * ")
    return lines and [*lines[:-1], f"{lines[-1]} */"]


def _struct(operand: Operand, types: Types) -> str | None:
    return types if isinstance(types, str) else types.get(operand.name)


def _parameter(operand: Operand, types: Types, qualifier: str) -> str:
    struct = _struct(operand, types)
    if operand.total_words == 1:
        return f"uint32_t {operand.name}"
    if struct is None:
        return f"{qualifier}uint32_t {operand.name}[{operand.total_words}]"
    if operand.entries > 1:
        return f"{qualifier}{struct} {operand.name}[{operand.entries}]"
    return f"{qualifier}{struct} *{operand.name}"


def _element(operand: Operand, types: Types, index: int) -> str:
    if operand.total_words == 1:
        return operand.name
    if _struct(operand, types) is None:
        return f"{operand.name}[{index}]"
    if operand.entries > 1:
        entry, word = divmod(index, operand.words)
        return f"{operand.name}[{entry}].word[{word}]"
    return f"{operand.name}->word[{index}]"


def _constant(number: int) -> str:
    return f"{number}u" if number < 1 << 12 else f"0x{number:08x}u"


class _Body:
    """Turns steps into statements. A variable is reused once its value is dead."""

    def __init__(self, routine: Routine, types: Types) -> None:
        self._routine, self._types = routine, types
        contract = routine.contract
        self._spelling = {
            value: _element(operand, types, index)
            for operand in contract.operands
            for index, value in enumerate(routine.operands[operand.name])
        }
        self._reserved = {"choice", *(operand.name for operand in contract.operands)}
        if contract.result.words > 1:
            self._reserved.add(contract.result.name)
        self._last_use: dict[Word, int] = {
            word: index for index, step in enumerate(routine.steps) for word in step.inputs
        } | dict.fromkeys(routine.result, len(routine.steps))
        self._busy_until: dict[str, int] = {}
        self._masked_bit: Word | None = None
        self._position = 0

    def declarations(self) -> list[str]:
        """The variables that `statements` used."""
        names = sorted(self._busy_until, key=lambda name: (name.rstrip("0123456789"), len(name)))
        groups = textwrap.wrap(", ".join(names), _WIDTH - len(f"{_INDENT}uint32_t ;"))
        return [f"uint32_t {group.rstrip(',')};" for group in groups]

    def statements(self) -> list[str]:
        lines: list[str] = []
        block = None
        for position, step in enumerate(self._routine.steps):
            self._position = position
            if step.block != block:
                block = step.block
                lines += ["", *_comment(block, _WIDTH - len(_INDENT))]
            lines += self._step(step)
        return [*lines, "", *self._results()]

    def _results(self) -> list[str]:
        result, words = self._routine.contract.result, self._routine.result
        if result.words == 1:
            return [f"return {self._read(words[0])};"]
        # An operand's word that is returned as it is must be read before anything is written.
        operand_words = {word for words in self._routine.operands.values() for word in words}
        passed_on = [
            w for w in dict.fromkeys(words) if isinstance(w, WordValue) and w in operand_words
        ]
        self._position = len(self._routine.steps) - 1
        lines = [self._assign(word, self._read(word)) for word in passed_on]
        return lines + [
            f"{_element(result, self._types, index)} = {self._read(word)};"
            for index, word in enumerate(words)
        ]

    def _read(self, word: Word) -> str:
        return _constant(word) if isinstance(word, int) else self._spelling[word]

    def _variable(self, name: str, until: int) -> str:
        """A variable that is free now, called `name` if that one is."""
        variable, number = name, 1
        while variable in self._reserved or self._busy_until.get(variable, -1) > self._position:
            number += 1
            variable = f"{name}_{number}"
        self._busy_until[variable] = until
        return variable

    def _define(self, value: WordValue) -> str:
        if value in self._last_use:
            self._spelling[value] = self._variable(value.name, self._last_use[value])
        else:
            self._spelling[value] = self._variable("unused", self._position)
        return self._spelling[value]

    def _assign(self, value: WordValue, expression: str) -> str:
        return f"{self._define(value)} = {expression};"

    def _step(self, step: Step) -> list[str]:
        if step.op is Op.SELECT:
            return self._select(step)
        first, *others = step.outputs
        wraps = step.op in (Op.ADD, Op.SUBTRACT) and others[0] not in self._last_use
        if wraps or not others:
            return [self._assign(first, self._expression(step))]
        inputs = [self._read(word) for word in step.inputs]
        outputs = [f"&{self._define(value)}" for value in step.outputs]
        return [f"og_{step.op.name.lower()}({', '.join(outputs + inputs)});"]

    def _expression(self, step: Step) -> str:
        x, *others = map(self._read, step.inputs)
        nonzero = [word for word in others if word != _constant(0)]
        if step.op in (Op.ADD, Op.SUBTRACT):
            return (" + " if step.op is Op.ADD else " - ").join([x, *nonzero])
        if step.op is Op.MULTIPLY_LOW:
            product = f"og_multiply_low({x}, {others[0]})"
            return product if step.inputs[2] == 0 else f"{product} + {others[1]}"
        if step.op in _SHIFTS:
            return _SHIFTS[step.op].format(x, step.inputs[1])
        return _LOGIC[step.op].format(x, *others)

    def _select(self, step: Step) -> list[str]:
        bit, if_one, if_zero = step.inputs
        lines = []
        if bit != self._masked_bit:
            self._masked_bit = bit
            self._busy_until["choice"] = len(self._routine.steps)
            lines.append(f"choice = og_mask({self._read(bit)});")
        chosen = f"og_select(choice, {self._read(if_one)}, {self._read(if_zero)})"
        return [*lines, self._assign(step.outputs[0], chosen)]
