"""Checks that a step refuses every bad encoding of a point, at one place in one message."""

from opaquegen.hil.kit.inputs import le, overwrite
from opaquegen.reference.field import P
from opaquegen.reference.known_answers.cpace import X25519_LOW_ORDER
from opaquegen.reference.known_answers.ristretto255 import BAD_ENCODINGS
from support.exchanges import MESSAGE, flipped


def assert_refuses_bad_elements(call, argument, offset, device):
    """For ristretto255. The identity counts as bad, in each way of writing it."""
    good = call.arguments[argument][offset : offset + 32]
    negated = le(P - int.from_bytes(good, "little"))
    identities = bytes(32), le(P), flipped(bytes(32), 255)
    bad_elements = (*BAD_ENCODINGS, *identities, flipped(good, 255), negated)
    assert_refuses(bad_elements, call, argument, offset, device)


def assert_refuses_low_order(call, argument, offset, device):
    """For X25519, which ignores bit 255."""
    points = [*X25519_LOW_ORDER, *(flipped(point, 255) for point in X25519_LOW_ORDER)]
    assert_refuses(points, call, argument, offset, device)


def assert_refuses(replacements, call, argument, offset, device):
    for bad in replacements:
        changed = call.changed(**{argument: overwrite(call.arguments[argument], offset, bad)})
        assert changed.on(device).status == MESSAGE, bad.hex()
