"""What all kinds of field share: the contracts, and the routines that never reduce."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from types import MappingProxyType
from typing import Any

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import BIT, Bound, Contract, Operand, Relation, to_words
from opaquegen.codegen.words.program import Routine, Word

Words = Sequence[Word]

SCALE = Bound("below 2^20", 1 << 20)
_BIT_OPERAND = Operand("bit", 1, BIT, selector=True)
_NARROW_WORDS = 4  # how many words a core with few registers works on at a time


def routine(contract: Contract, program: Callable[..., Words]) -> Routine:
    """Run `program` on a builder and on each operand's words."""
    build = Builder(contract)
    operands = [build.operand(operand.name) for operand in contract.operands]
    return build.finish(program(build, *operands))


def by_name(field: Field, *routines: Routine) -> Mapping[str, Routine]:
    """By their names without the field's prefix. A later one replaces an earlier one."""
    return MappingProxyType({each.name.removeprefix(f"{field.prefix}_"): each for each in routines})


def amended(original: Routine, **changes: Any) -> Routine:
    return replace(original, contract=replace(original.contract, **changes))


def with_operands_reversed(original: Routine) -> Routine:
    """The same routine with b listed first, which makes b the accumulator in assembly."""
    a, b, *others = original.contract.operands
    return amended(original, name=f"{original.name}_reversed", operands=(b, a, *others))


def variants(field: Field, name: str) -> Iterator[tuple[str, Bound]]:
    """The name of a routine for a loose operand, and for a tight one if that is less."""
    yield name, field.loose
    if field.tight.limit < field.loose.limit:
        yield f"{name}_tight", field.tight


def loose_operands(field: Field, names: str) -> list[Operand]:
    return [Operand(name, field.words, field.loose) for name in names]


def congruence(
    field: Field,
    name: str,
    action: str,
    expression: str,
    specification: Callable[..., Any],
    result_bound: Bound,
    operands: Sequence[Operand],
) -> Contract:
    return Contract(
        f"{field.prefix}_{name}",
        f"{action} in GF(p)",
        f"{expression} (mod p)",
        tuple(operands),
        Operand("r", field.words, result_bound),
        specification,
        modulus=field.p,
    )


def product_contract(field: Field, name: str) -> Contract:
    """For one of the routines that `Orders` names. Each factor brings the field's radix."""
    inverse = pow(field.radix, -1, field.p)
    divided = "" if inverse == 1 else f" / 2^{field.width}"
    if name == "sqr":
        operands = loose_operands(field, "a")
        return congruence(
            field, name, "square", f"a^2{divided}", lambda a: a * a * inverse, field.tight, operands
        )
    operands, expression = loose_operands(field, "ab"), f"a * b{divided}"
    return congruence(
        field, name, "multiply", expression, lambda a, b: a * b * inverse, field.tight, operands
    )


def sum_contract(field: Field, result_bound: Bound) -> Contract:
    operands = loose_operands(field, "ab")
    return congruence(field, "add", "add", "a + b", lambda a, b: a + b, result_bound, operands)


def difference_contract(field: Field, name: str, b_bound: Bound) -> Contract:
    operands = [*loose_operands(field, "a"), Operand("b", field.words, b_bound)]
    return congruence(field, name, "subtract", "a - b", lambda a, b: a - b, field.loose, operands)


def scaling_contract(field: Field, result_bound: Bound) -> Contract:
    return congruence(
        field,
        "scale_add",
        "multiply by a small number and add",
        "k * a + b",
        lambda a, b, k: k * a + b,
        result_bound,
        [*loose_operands(field, "ab"), Operand("k", 1, SCALE)],
    )


def negation_contract(field: Field) -> Contract:
    return congruence(
        field,
        "negate_if",
        "negate on a secret condition",
        "(bit ? -a : a)",
        lambda a, bit: -a if bit else a,
        field.loose,
        [*loose_operands(field, "a"), _BIT_OPERAND],
    )


def reduction_contract(field: Field, name: str, bound: Bound) -> Contract:
    operands = [Operand("a", field.words, bound)]
    return congruence(field, name, "reduce fully", "a", lambda a: a, field.canonical, operands)


def half_full(field: Field) -> Bound:
    """The bound on two numbers whose sum fits an element's words."""
    return Bound(f"below 2^{field.width - 1}", 1 << field.width - 1)


def plain_sum(build: Builder, a: Words, b: Words) -> Words:
    build.block("r = a + b, which fits")
    return build.add_words("w", a, b)[0]


def lazy_sums(field: Field) -> Iterator[Routine]:
    """Sums that are not reduced at all, for a field with room above its products.

    Their contracts give the result exactly, so its bound follows from those of the operands.
    """
    if field.loose.limit < 3 * field.p:
        return
    a, b = (Operand(name, field.words, half_full(field)) for name in "ab")
    result = Operand("r", field.words, Bound(f"below 2^{field.width}", 1 << field.width))
    total = Contract(
        f"{field.prefix}_add_lazy",
        "add without reducing",
        "a + b",
        (a, b),
        result,
        lambda a, b: a + b,
        Relation.EQUAL,
    )
    yield routine(total, plain_sum)
    if 2 * field.p not in a.bound:
        return

    def program(build: Builder, a: Words, b: Words) -> Words:
        build.block("r = a + 2p")
        raised = build.add_words("w", a, to_words(2 * field.p, field.words))[0]
        build.block("r -= b, which cannot borrow")
        return build.subtract_words("w", raised, b)[0]

    difference = replace(
        total,
        name=f"{field.prefix}_sub_lazy",
        summary="subtract without reducing",
        equation="a + 2p - b",
        operands=(a, replace(b, bound=Bound("below 2p", 2 * field.p))),
        specification=lambda a, b: a + 2 * field.p - b,
    )
    yield (subtraction := routine(difference, program))
    yield with_operands_reversed(subtraction)


def zero_test(field: Field) -> Routine:
    contract = Contract(
        f"{field.prefix}_is_zero",
        "test for zero in GF(p)",
        "(a == 0)",
        (Operand("a", field.words, field.canonical),),
        Operand("r", 1, BIT),
        lambda a: a,
        Relation.IS_ZERO,
    )

    def program(build: Builder, a: Words) -> Words:
        build.block("subtracting 1 from the OR of all the words borrows only if each is 0")
        any_bits = reduce(lambda bits, word: build.or_("bits", bits, word), a)
        return [build.subtract("bits, r", any_bits, 1)[1]]

    return routine(contract, program)


def choices(field: Field) -> Iterator[Routine]:
    contract = Contract(
        f"{field.prefix}_select",
        "choose an element on a secret condition",
        "(bit ? b : a)",
        (*loose_operands(field, "ab"), _BIT_OPERAND),
        Operand("r", field.words, field.loose),
        lambda a, b, bit: b if bit else a,
        Relation.EQUAL,
    )

    def program(build: Builder, a: Words, b: Words, bit: Words) -> Words:
        build.block("r = b if bit is set, and otherwise a")
        return _select_words(build, bit[0], b, a)

    yield routine(contract, program)
    yield _lookup(field, 4)
    yield _lookup(field, 8)


def _lookup(field: Field, entries: int) -> Routine:
    words = field.words
    contract = Contract(
        f"{field.prefix}_lookup{entries}",
        f"fetch the element at a secret index, reading all {entries}",
        "table[index]",
        (
            Operand("table", words, field.loose, entries),
            Operand("index", 1, Bound(f"below {entries}", entries), selector=True),
        ),
        Operand("r", words, field.loose),
        lambda table, index: table[index],
        Relation.EQUAL,
    )

    def program(build: Builder, table: Words, index: Words) -> Words:
        chosen = table[:words]
        for entry in range(1, entries):
            build.block(f"r = table[{entry}] unless index < {entry}")
            _, passed = build.subtract("distance, passed", index[0], entry)
            chosen = _select_words(build, passed, chosen, table[entry * words :][:words])
        return chosen

    return routine(contract, program)


def _select_words(build: Builder, bit: Word, if_one: Words, if_zero: Words) -> Words:
    pairs = enumerate(zip(if_one, if_zero, strict=True))
    return [build.select(f"w{index}", bit, x, y) for index, (x, y) in pairs]


def narrow_lookups(field: Field) -> dict[str, Routine]:
    """The lookups for a core with few registers, and with no instruction that selects."""
    return {
        name: routine(usual.contract, partial(_narrow_lookup, field))
        for name, usual in field.routines().items()
        if name.startswith("lookup")
    }


def _narrow_lookup(field: Field, build: Builder, table: Words, index: Words) -> Words:
    result: list[Word] = []
    for start in range(0, field.words, _NARROW_WORDS):
        columns = range(start, min(start + _NARROW_WORDS, field.words))
        chosen: dict[int, Word] = {}
        for entry in range(len(table) // field.words):
            build.block(f"words {start} to {columns[-1]}: r |= table[{entry}] if index is {entry}")
            distance = build.subtract("distance", index[0], entry)[0] if entry else index[0]
            mask = build.mask("mask", build.subtract("unused, equal", distance, 1)[1])
            for column in columns:
                word = build.and_("masked", table[entry * field.words + column], mask)
                chosen[column] = build.or_(f"w{column}", chosen[column], word) if entry else word
        result += chosen.values()
    return result
