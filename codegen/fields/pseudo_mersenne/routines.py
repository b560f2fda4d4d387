"""The field routines for a modulus: each one's contract, beside the program that keeps it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from types import MappingProxyType
from typing import Any, NamedTuple

from opaquegen.codegen.fields.pseudo_mersenne import folding
from opaquegen.codegen.fields.pseudo_mersenne.folding import Words
from opaquegen.codegen.fields.pseudo_mersenne.modulus import Modulus
from opaquegen.codegen.words import products
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import BIT, Bound, Contract, Operand, Relation
from opaquegen.codegen.words.products import Term
from opaquegen.codegen.words.program import Routine, Word

SCALE = Bound("below 2^20", 1 << 20)
_BIT_OPERAND = Operand("bit", 1, BIT, selector=True)


class Orders(NamedTuple):
    """The order of the word products in each routine that has them."""

    mul: tuple[Term, ...]
    mul_acc: tuple[Term, ...]
    sqr: tuple[Term, ...]

    @classmethod
    def regular(cls, words: int) -> "Orders":
        """Strips so narrow that a C compiler can keep one in a Cortex-M's registers."""
        cuts = range(3, words, 3)
        terms = tuple(products.in_strips(products.product_terms(words), cuts))
        return cls(terms, terms, tuple(products.in_strips(products.square_terms(words), cuts)))


@cache
def field_routines(modulus: Modulus, orders: Orders | None = None) -> Mapping[str, Routine]:
    """Every routine that suits this modulus, by its name without "fe_"."""
    orders = orders or Orders.regular(modulus.words)
    routines = [
        *(product_routine(modulus, name, order) for name, order in orders._asdict().items()),
        *_linear(modulus),
        *_reductions(modulus),
        *_choices(modulus),
    ]
    if modulus.spare_bits == 1:
        routines += _modulo_2p(modulus, orders)
    return MappingProxyType({routine.name.removeprefix("fe_"): routine for routine in routines})


def product_routine(modulus: Modulus, name: str, order: Sequence[Term]) -> Routine:
    """One of the routines that `Orders` names."""
    return _squaring(modulus, order) if name == "sqr" else _multiplication(modulus, name, order)


def _multiplication(modulus: Modulus, name: str, order: Sequence[Term]) -> Routine:
    contract = _congruence(
        modulus, name, "multiply", "a * b", lambda a, b: a * b, modulus.tight, _loose(modulus, "ab")
    )
    return _routine(contract, lambda build, a, b: products.product(build, modulus, a, b, order))


def _squaring(modulus: Modulus, order: Sequence[Term]) -> Routine:
    contract = _congruence(
        modulus, "sqr", "square", "a^2", lambda a: a * a, modulus.tight, _loose(modulus, "a")
    )
    return _routine(contract, lambda build, a: products.square(build, modulus, a, order))


def _linear(modulus: Modulus) -> Iterator[Routine]:
    yield _addition(modulus)
    yield _negation_if(modulus)
    asymmetric = [_subtraction(modulus, "sub", modulus.loose), _scaled_addition(modulus)]
    if modulus.spare_bits:
        yield _unfolded_addition(modulus)
        asymmetric.append(_subtraction(modulus, "sub_tight", modulus.tight))
    yield from asymmetric
    yield from map(_reversed, asymmetric)


def _addition(modulus: Modulus) -> Routine:
    contract = _congruence(
        modulus, "add", "add", "a + b", lambda a, b: a + b, modulus.tight, _loose(modulus, "ab")
    )
    return _routine(contract, lambda build, a, b: folding.scaled_sum(build, modulus, 1, b, a))


def _unfolded_addition(modulus: Modulus) -> Routine:
    half = Bound(f"below 2^{modulus.width - 1}", modulus.loose.limit // 2)
    operands = [Operand(name, modulus.words, half) for name in "ab"]
    contract = _congruence(
        modulus, "add_unfolded", "add", "a + b", lambda a, b: a + b, modulus.loose, operands
    )

    def program(build: Builder, a: Words, b: Words) -> Words:
        build.block("r = a + b, which fits")
        return build.add_words("w", a, b)[0]

    return _routine(contract, program)


def _subtraction(modulus: Modulus, name: str, b_bound: Bound) -> Routine:
    operands = [*_loose(modulus, "a"), Operand("b", modulus.words, b_bound)]
    contract = _congruence(
        modulus, name, "subtract", "a - b", lambda a, b: a - b, modulus.loose, operands
    )
    tight = b_bound != modulus.loose
    return _routine(
        contract, lambda build, a, b: folding.difference(build, modulus, a, b, b_is_tight=tight)
    )


def _scaled_addition(modulus: Modulus) -> Routine:
    contract = _congruence(
        modulus,
        "scale_add",
        "multiply by a small number and add",
        "k * a + b",
        lambda a, b, k: k * a + b,
        modulus.loose,
        [*_loose(modulus, "ab"), Operand("k", 1, SCALE)],
    )
    return _routine(contract, lambda build, a, b, k: folding.scaled_sum(build, modulus, k[0], a, b))


def _negation_if(modulus: Modulus) -> Routine:
    contract = _congruence(
        modulus,
        "negate_if",
        "negate on a secret condition",
        "(bit ? -a : a)",
        lambda a, bit: -a if bit else a,
        modulus.loose,
        [*_loose(modulus, "a"), _BIT_OPERAND],
    )
    return _routine(contract, lambda build, a, bit: folding.negation_if(build, modulus, a, bit[0]))


def _reductions(modulus: Modulus) -> Iterator[Routine]:
    yield _reduction(modulus, "reduce", modulus.loose)
    if modulus.spare_bits:
        yield _reduction(modulus, "reduce_tight", modulus.tight)
    yield _zero_test(modulus)


def _reduction(modulus: Modulus, name: str, bound: Bound) -> Routine:
    operands = [Operand("a", modulus.words, bound)]
    contract = _congruence(
        modulus, name, "reduce fully", "a", lambda a: a, modulus.canonical, operands
    )
    tight = bound != modulus.loose
    return _routine(
        contract, lambda build, a: folding.canonical_form(build, modulus, a, a_is_tight=tight)
    )


def _zero_test(modulus: Modulus) -> Routine:
    contract = Contract(
        "fe_is_zero",
        "test for zero in GF(p)",
        "(a == 0)",
        (Operand("a", modulus.words, modulus.canonical),),
        Operand("r", 1, BIT),
        lambda a: a,
        Relation.IS_ZERO,
    )

    def program(build: Builder, a: Words) -> Words:
        build.block("subtracting 1 from the OR of all the words borrows only if each is 0")
        any_bits = reduce(lambda bits, word: build.or_("bits", bits, word), a)
        return [build.subtract("bits, r", any_bits, 1)[1]]

    return _routine(contract, program)


def _choices(modulus: Modulus) -> Iterator[Routine]:
    contract = Contract(
        "fe_select",
        "choose an element on a secret condition",
        "(bit ? b : a)",
        (*_loose(modulus, "ab"), _BIT_OPERAND),
        Operand("r", modulus.words, modulus.loose),
        lambda a, b, bit: b if bit else a,
        Relation.EQUAL,
    )

    def program(build: Builder, a: Words, b: Words, bit: Words) -> Words:
        build.block("r = b if bit is set, and otherwise a")
        return _select_words(build, bit[0], b, a)

    yield _routine(contract, program)
    yield _lookup(modulus, 4)
    yield _lookup(modulus, 8)


def _lookup(modulus: Modulus, entries: int) -> Routine:
    words = modulus.words
    contract = Contract(
        f"fe_lookup{entries}",
        f"fetch the element at a secret index, reading all {entries}",
        "table[index]",
        (
            Operand("table", words, modulus.loose, entries),
            Operand("index", 1, Bound(f"below {entries}", entries), selector=True),
        ),
        Operand("r", words, modulus.loose),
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


def _modulo_2p(modulus: Modulus, orders: Orders) -> Iterator[Routine]:
    """The variants that fold only what overflows the words, and so also hold modulo 2p."""
    doubled = Modulus(modulus.width, modulus.fold)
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
            result=replace(contract.result, bound=modulus.loose),
        )


def _reversed(routine: Routine) -> Routine:
    """The same routine with b listed first, which makes b the accumulator in assembly."""
    a, b, *others = routine.contract.operands
    return _amended(routine, name=f"{routine.name}_reversed", operands=(b, a, *others))


def _amended(routine: Routine, **changes: Any) -> Routine:
    return replace(routine, contract=replace(routine.contract, **changes))


def _loose(modulus: Modulus, names: str) -> list[Operand]:
    return [Operand(name, modulus.words, modulus.loose) for name in names]


def _congruence(
    modulus: Modulus,
    name: str,
    action: str,
    expression: str,
    specification: Callable[..., Any],
    result_bound: Bound,
    operands: Sequence[Operand],
) -> Contract:
    return Contract(
        f"fe_{name}",
        f"{action} in GF(p)",
        f"{expression} (mod p)",
        tuple(operands),
        Operand("r", modulus.words, result_bound),
        specification,
        modulus=modulus.p,
    )


def _routine(contract: Contract, program: Callable[..., Words]) -> Routine:
    """Run `program` on a builder and on each operand's words."""
    build = Builder(contract)
    operands = [build.operand(operand.name) for operand in contract.operands]
    return build.finish(program(build, *operands))
