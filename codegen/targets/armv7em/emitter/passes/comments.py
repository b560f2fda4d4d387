"""The comment beside a compiled instruction: its step of the word program, as an equation."""

from collections.abc import Iterable

from opaquegen.codegen.targets.armv7em.emitter.instructions import spell_number
from opaquegen.codegen.words.program import Op, Step, Word

_EXPRESSIONS = {
    Op.SHIFT_LEFT: "{} << {}",
    Op.SHIFT_RIGHT: "{} >> {}",
    Op.SHIFT_RIGHT_SIGNED: "signed {} >> {}",
    Op.AND: "{} & {}",
    Op.OR: "{} | {}",
    Op.XOR: "{} ^ {}",
    Op.MASK: "-{}",
    Op.SELECT: "{} ? {} : {}",
}


def explain(step: Step) -> str:
    """The step, with the program's names for its values. A product gives its low word first."""
    outputs = step.outputs[:1] if step.op in (Op.ADD, Op.SUBTRACT) else step.outputs
    return f"{', '.join(value.name for value in outputs)} = {_expression(step)}"


def _name(word: Word) -> str:
    return spell_number(word) if isinstance(word, int) else word.name


def _terms(sign: str, words: Iterable[Word]) -> str:
    return "".join(f" {sign} {_name(word)}" for word in words if word != 0)


def _expression(step: Step) -> str:
    if step.op in _EXPRESSIONS:
        return _EXPRESSIONS[step.op].format(*map(_name, step.inputs))
    x, y, *addends = step.inputs
    if step.op in (Op.ADD, Op.SUBTRACT):
        return _name(x) + _terms("+" if step.op is Op.ADD else "-", [y, *addends])
    product = _name(y) if x == 1 else f"{_name(x)} * {_name(y)}"
    if step.op in (Op.MULTIPLY, Op.MULTIPLY_LOW) or addends == [0, 0]:
        return product + _terms("+", addends)
    return f"{product} + ({', '.join(map(_name, addends))})"
