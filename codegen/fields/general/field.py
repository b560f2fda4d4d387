"""The routines of a field whose modulus has no shape that they rely on."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from types import MappingProxyType

from opaquegen.codegen.fields import routines as shared
from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.fields.general import corrections
from opaquegen.codegen.fields.general.corrections import Words
from opaquegen.codegen.words import blocks, products
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import Bound
from opaquegen.codegen.words.products import Orders, Term
from opaquegen.codegen.words.program import Routine


class GeneralField(Field):
    """A subclass says how to reduce a product, and may add routines or replace some."""

    @abstractmethod
    def reduced_product(self, build: Builder, product: Words) -> Words:
        """A tight element for the double-length product of two loose ones."""

    def own_routines(self) -> Iterator[Routine]:
        yield from ()

    def routines(self, orders: Orders | None = None) -> Mapping[str, Routine]:
        return _routines(self, orders or Orders.regular(self.words))

    def narrow_routines(self) -> Mapping[str, Routine]:
        return _narrow_routines(self)

    def product_routine(self, name: str, order: Sequence[Term]) -> Routine:
        multiply = products.square if name == "sqr" else products.product
        return self.product_by(name, partial(multiply, order=order))

    def product_by(self, name: str, multiply: Callable[..., Words]) -> Routine:
        """The routine that reduces what `multiply` gives for a builder and the factors."""
        return shared.routine(
            shared.product_contract(self, name),
            lambda build, *factors: self.reduced_product(build, multiply(build, *factors)),
        )

    @property
    def ambiguous_below(self) -> int:
        return min(self.p, self.tight.limit - self.p)


@cache
def _routines(field: GeneralField, orders: Orders) -> Mapping[str, Routine]:
    return shared.by_name(
        field,
        *(field.product_routine(name, order) for name, order in orders._asdict().items()),
        *_linear(field),
        *shared.lazy_sums(field),
        *(_reduction(field, name, bound) for name, bound in shared.variants(field, "reduce")),
        shared.zero_test(field),
        *shared.choices(field),
        *field.own_routines(),
    )


@cache
def _narrow_routines(field: GeneralField) -> Mapping[str, Routine]:
    routines = {**field.routines(), **shared.narrow_lookups(field)}
    if field.words >= 2 * blocks.BLOCK:
        routines["mul"] = field.product_by("mul", partial(blocks.product, prefix=field.prefix))
    return MappingProxyType(routines)


def _linear(field: Field) -> Iterator[Routine]:
    yield shared.routine(
        shared.sum_contract(field, field.loose),
        lambda build, a, b: corrections.loose_sum(build, field, a, b),
    )
    yield shared.routine(
        shared.negation_contract(field),
        lambda build, a, bit: corrections.negation_if(build, field, a, bit[0]),
    )
    for name, bound in shared.variants(field, "sub"):
        # Below a multiple of p, any difference takes one correction, so a tight b saves nothing.
        if bound == field.loose or field.loose.limit == 1 << field.width:
            subtraction = _subtraction(field, name, bound)
            yield from (subtraction, shared.with_operands_reversed(subtraction))


def _subtraction(field: Field, name: str, b_bound: Bound) -> Routine:
    tight = b_bound != field.loose
    return shared.routine(
        shared.difference_contract(field, name, b_bound),
        lambda build, a, b: corrections.difference(build, field, a, b, b_is_tight=tight),
    )


def _reduction(field: Field, name: str, bound: Bound) -> Routine:
    return shared.routine(
        shared.reduction_contract(field, name, bound),
        lambda build, a: corrections.canonical_form(build, field, a, bound.limit),
    )
