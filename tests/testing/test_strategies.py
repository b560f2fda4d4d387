"""The public strategies give what they promise, and reach the values that they are for."""

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from opaquegen import testing
from opaquegen.codegen.fields import field_of
from opaquegen.errors import UsageError
from opaquegen.reference.errors import MessageError
from opaquegen.reference.ristretto255 import Element
from opaquegen.reference.scalar import ORDER

SEARCH = settings(max_examples=2000, derandomize=True, database=None)


@pytest.mark.quick
@pytest.mark.parametrize("modulus", [3, "2^127-1", "p256", "p521"])
def test_field_elements_reach_the_last_element_and_shrink_to_zero(modulus):
    p, elements = field_of(modulus).p, testing.field_elements(modulus)
    assert find(elements, lambda a: a == p - 1, settings=SEARCH).modulus == p
    assert find(elements, lambda a: True, settings=SEARCH) == 0


@pytest.mark.quick
def test_field_elements_are_also_extreme_in_montgomerys_form():
    field = field_of("p256")
    assert field.held(1) != 1
    found = find(testing.field_elements("p256"), lambda a: field.held(int(a)) == 1, settings=SEARCH)
    assert found == pow(field.radix, -1, field.p)


@pytest.mark.quick
def test_scalars_reach_the_order_and_all_ones():
    for wanted in (ORDER.to_bytes(32, "little"), b"\xff" * 32):
        assert find(testing.scalars(), wanted.__eq__, settings=SEARCH) == wanted
    assert find(testing.scalars(2**521 - 1), lambda k: True) == bytes(66)


@given(testing.group_elements(), testing.bad_group_elements())
@settings(max_examples=60)
def test_group_elements_decode_and_bad_ones_do_not(good, bad):
    assert bytes(Element.decode(good)) == good
    assert len(bad) == 32
    with pytest.raises(MessageError):
        Element.decode(bad)


@pytest.mark.quick
@given(st.data(), testing.messages(40))
def test_a_damaged_message_always_differs(data, message):
    assert len(message) <= 40
    assert data.draw(testing.damaged(message)) != message


@pytest.mark.quick
def test_messages_reach_the_end_of_a_block():
    assert find(testing.messages(), lambda text: len(text) == 128, settings=SEARCH) == bytes(128)


@pytest.mark.quick
def test_a_range_with_nothing_in_it_is_refused():
    with pytest.raises(UsageError, match="not prime"):
        testing.field_elements(15)
    with pytest.raises(UsageError, match="limit"):
        testing.integers_below(0)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("strategy", "arguments", "name"),
    [
        (testing.scalars, ["p256"], "order"),
        (testing.scalars, [ORDER, -1], "size"),
        (testing.integers_below, [10, "p256"], "modulus"),
        (testing.messages, [-1], "max_size"),
    ],
)
def test_a_wrong_argument_is_named(strategy, arguments, name):
    with pytest.raises(UsageError, match=f"give `{name}` as an int"):
        strategy(*arguments)
