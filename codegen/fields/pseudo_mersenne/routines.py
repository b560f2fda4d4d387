"""The routines of a pseudo-Mersenne field. Each has a contract and a word program."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from opaquegen.codegen.fields import routines as shared
from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.fields.modulus import spell_modulus
from opaquegen.codegen.fields.pseudo_mersenne import folding
from opaquegen.codegen.fields.pseudo_mersenne.folding import folded_product
from opaquegen.codegen.words import products
from opaquegen.codegen.words.contract import Bound, Operand
from opaquegen.codegen.words.products import Orders, Term
from opaquegen.codegen.words.program import Routine


@cache
def all_routines(field: Field, orders: Orders) -> Mapping[str, Routine]:
    """Every routine that suits this modulus, by its name without the field's prefix."""
    return shared.by_name(
        field,
        *(product_routine(field, name, order) for name, order in orders._asdict().items()),
        *_linear(field),
        *shared.lazy_sums(field),
        *(_reduction(field, name, bound) for name, bound in shared.variants(field, "reduce")),
        shared.zero_test(field),
        *shared.choices(field),
        *(_modulo_2p(field, orders) if field.spare_bits else ()),
    )


def product_routine(field: Field, name: str, order: Sequence[Term]) -> Routine:
    """One of the routines that `Orders` names."""
    contract = shared.product_contract(field, name)
    if name == "sqr":
        return shared.routine(
            contract,
            lambda build, a: folded_product(build, field, products.square(build, a, order)),
        )
    return shared.routine(
        contract,
        lambda build, a, b: folded_product(build, field, products.product(build, a, b, order)),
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
    yield from map(shared.with_operands_reversed, asymmetric)


def _addition(field: Field) -> Routine:
    return shared.routine(
        shared.sum_contract(field, field.tight),
        lambda build, a, b: folding.scaled_sum(build, field, 1, b, a),
    )


def _double_addition(field: Field) -> Routine:
    operands = shared.loose_operands(field, "ab")
    contract = shared.congruence(
        field, "add_twice", "add twice", "a + 2b", lambda a, b: a + b * 2, field.tight, operands
    )
    return shared.routine(contract, lambda build, a, b: folding.scaled_sum(build, field, 2, b, a))


def _unfolded_addition(field: Field) -> Routine:
    operands = [Operand(name, field.words, shared.half_full(field)) for name in "ab"]
    contract = shared.congruence(
        field, "add_unfolded", "add", "a + b", lambda a, b: a + b, field.loose, operands
    )
    return shared.routine(contract, shared.plain_sum)


def _subtraction(field: Field, name: str, b_bound: Bound) -> Routine:
    tight = b_bound != field.loose
    return shared.routine(
        shared.difference_contract(field, name, b_bound),
        lambda build, a, b: folding.difference(build, field, a, b, b_is_tight=tight),
    )


def _scaled_addition(field: Field) -> Routine:
    return shared.routine(
        shared.scaling_contract(field, field.loose),
        lambda build, a, b, k: folding.scaled_sum(build, field, k[0], a, b),
    )


def _negation_if(field: Field) -> Routine:
    return shared.routine(
        shared.negation_contract(field),
        lambda build, a, bit: folding.negation_if(build, field, a, bit[0]),
    )


def _reduction(field: Field, name: str, bound: Bound) -> Routine:
    tight = bound != field.loose
    return shared.routine(
        shared.reduction_contract(field, name, bound),
        lambda build, a: folding.canonical_form(build, field, a, a_is_tight=tight),
    )


def _modulo_2p(field: Field, orders: Orders) -> Iterator[Routine]:
    """The variants that fold one bit higher up, and so also hold modulo 2p."""
    doubled = replace(field, p=2 * field.p)
    folded = field.loose
    if doubled.tight.limit < folded.limit:
        folded = replace(doubled.tight, name=f"below {spell_modulus(doubled.tight.limit)}")
    for routine in (
        product_routine(doubled, "mul", orders.mul_acc),
        product_routine(doubled, "sqr", orders.sqr),
        _addition(doubled),
        _subtraction(doubled, "sub", doubled.loose),
    ):
        contract = routine.contract
        bound = folded if contract.result.bound == doubled.tight else field.loose
        yield shared.amended(
            routine,
            name=f"{contract.name}_2p",
            equation=contract.equation.replace("(mod p)", "(mod 2p)"),
            result=replace(contract.result, bound=bound),
        )
