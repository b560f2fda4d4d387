"""The routines of a pseudo-Mersenne field. Each has a contract and a word program."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from types import MappingProxyType
from typing import Any

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.fields.pseudo_mersenne import folding
from opaquegen.codegen.fields.pseudo_mersenne.folding import Words, folded_product
from opaquegen.codegen.words import products
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import BIT, Bound, Contract, Operand, Relation
from opaquegen.codegen.words.products import Orders, Term
from opaquegen.codegen.words.program import Routine, Word

SCALE = Bound("below 2^20", 1 << 20)
_BIT_OPERAND = Operand("bit", 1, BIT, selector=True)


@cache
def all_routines(field: Field, orders: Orders) -> Mapping[str, Routine]:
    """Every routine that suits this modulus, by its name without the field's prefix."""
    routines = [
        *(product_routine(field, name, order) for name, order in orders._asdict().items()),
        *_linear(field),
        *_reductions(field),
        *_choices(field),
    ]
    if field.spare_bits == 1:
        routines += _modulo_2p(field, orders)
    return MappingProxyType(
        {routine.name.removeprefix(f"{field.prefix}_"): routine for routine in routines}
    )


def product_routine(field: Field, name: str, order: Sequence[Term]) -> Routine:
    """One of the routines that `Orders` names."""
    return _squaring(field, order) if name == "sqr" else _multiplication(field, name, order)


def _multiplication(field: Field, name: str, order: Sequence[Term]) -> Routine:
    contract = _congruence(
        field, name, "multiply", "a * b", lambda a, b: a * b, field.tight, _loose(field, "ab")
    )
    return _routine(
        contract,
        lambda build, a, b: folded_product(build, field, products.product(build, a, b, order)),
    )


def _squaring(field: Field, order: Sequence[Term]) -> Routine:
    contract = _congruence(
        field, "sqr", "square", "a^2", lambda a: a * a, field.tight, _loose(field, "a")
    )
    return _routine(
        contract, lambda build, a: folded_product(build, field, products.square(build, a, order))
    )


def _linear(field: Field) -> Iterator[Routine]:
    yield _addition(field)
    yield _double_addition(field)
    yield _negation_if(field)
    asymmetric = [_subtraction(field, "sub", field.loose), _scaled_addition(field)]
    if field.spare_bits:
        yield _unfolded_addition(field)
        asymmetric.append(_subtraction(field, "sub_tight", field.tight))
    yield from asymmetric
    yield from map(_reversed, asymmetric)


def _addition(field: Field) -> Routine:
    contract = _congruence(
        field, "add", "add", "a + b", lambda a, b: a + b, field.tight, _loose(field, "ab")
    )
    return _routine(contract, lambda build, a, b: folding.scaled_sum(build, field, 1, b, a))


def _double_addition(field: Field) -> Routine:
    operands = _loose(field, "ab")
    contract = _congruence(
        field, "add_twice", "add twice", "a + 2b", lambda a, b: a + b * 2, field.tight, operands
    )
    return _routine(contract, lambda build, a, b: folding.scaled_sum(build, field, 2, b, a))


def _unfolded_addition(field: Field) -> Routine:
    half = Bound(f"below 2^{field.width - 1}", field.loose.limit // 2)
    operands = [Operand(name, field.words, half) for name in "ab"]
    contract = _congruence(
        field, "add_unfolded", "add", "a + b", lambda a, b: a + b, field.loose, operands
    )

    def program(build: Builder, a: Words, b: Words) -> Words:
        build.block("r = a + b, which fits")
        return build.add_words("w", a, b)[0]

    return _routine(contract, program)


def _subtraction(field: Field, name: str, b_bound: Bound) -> Routine:
    operands = [*_loose(field, "a"), Operand("b", field.words, b_bound)]
    contract = _congruence(
        field, name, "subtract", "a - b", lambda a, b: a - b, field.loose, operands
    )
    tight = b_bound != field.loose
    return _routine(
        contract, lambda build, a, b: folding.difference(build, field, a, b, b_is_tight=tight)
    )


def _scaled_addition(field: Field) -> Routine:
    contract = _congruence(
        field,
        "scale_add",
        "multiply by a small number and add",
        "k * a + b",
        lambda a, b, k: k * a + b,
        field.loose,
        [*_loose(field, "ab"), Operand("k", 1, SCALE)],
    )
    return _routine(contract, lambda build, a, b, k: folding.scaled_sum(build, field, k[0], a, b))


def _negation_if(field: Field) -> Routine:
    contract = _congruence(
        field,
        "negate_if",
        "negate on a secret condition",
        "(bit ? -a : a)",
        lambda a, bit: -a if bit else a,
        field.loose,
        [*_loose(field, "a"), _BIT_OPERAND],
    )
    return _routine(contract, lambda build, a, bit: folding.negation_if(build, field, a, bit[0]))


def _reductions(field: Field) -> Iterator[Routine]:
    yield _reduction(field, "reduce", field.loose)
    if field.spare_bits:
        yield _reduction(field, "reduce_tight", field.tight)
    yield _zero_test(field)


def _reduction(field: Field, name: str, bound: Bound) -> Routine:
    operands = [Operand("a", field.words, bound)]
    contract = _congruence(field, name, "reduce fully", "a", lambda a: a, field.canonical, operands)
    tight = bound != field.loose
    return _routine(
        contract, lambda build, a: folding.canonical_form(build, field, a, a_is_tight=tight)
    )


def _zero_test(field: Field) -> Routine:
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

    return _routine(contract, program)


def _choices(field: Field) -> Iterator[Routine]:
    contract = Contract(
        f"{field.prefix}_select",
        "choose an element on a secret condition",
        "(bit ? b : a)",
        (*_loose(field, "ab"), _BIT_OPERAND),
        Operand("r", field.words, field.loose),
        lambda a, b, bit: b if bit else a,
        Relation.EQUAL,
    )

    def program(build: Builder, a: Words, b: Words, bit: Words) -> Words:
        build.block("r = b if bit is set, and otherwise a")
        return _select_words(build, bit[0], b, a)

    yield _routine(contract, program)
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

    return _routine(contract, program)


def _select_words(build: Builder, bit: Word, if_one: Words, if_zero: Words) -> Words:
    pairs = enumerate(zip(if_one, if_zero, strict=True))
    return [build.select(f"w{index}", bit, x, y) for index, (x, y) in pairs]


def _modulo_2p(field: Field, orders: Orders) -> Iterator[Routine]:
    """The variants that fold only what overflows the words, and so also hold modulo 2p."""
    doubled = replace(field, p=2 * field.p)
    for routine in (
        _multiplication(doubled, "mul", orders.mul_acc),
        _squaring(doubled, orders.sqr),
        _addition(doubled),
        _subtraction(doubled, "sub", doubled.loose),
    ):
        contract = routine.contract
        yield _amended(
            routine,
            name=f"{contract.name}_2p",
            equation=contract.equation.replace("(mod p)", "(mod 2p)"),
            result=replace(contract.result, bound=field.loose),
        )


def _reversed(routine: Routine) -> Routine:
    """The same routine with b listed first, which makes b the accumulator in assembly."""
    a, b, *others = routine.contract.operands
    return _amended(routine, name=f"{routine.name}_reversed", operands=(b, a, *others))


def _amended(routine: Routine, **changes: Any) -> Routine:
    return replace(routine, contract=replace(routine.contract, **changes))


def _loose(field: Field, names: str) -> list[Operand]:
    return [Operand(name, field.words, field.loose) for name in names]


def _congruence(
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


def _routine(contract: Contract, program: Callable[..., Words]) -> Routine:
    """Run `program` on a builder and on each operand's words."""
    build = Builder(contract)
    operands = [build.operand(operand.name) for operand in contract.operands]
    return build.finish(program(build, *operands))
