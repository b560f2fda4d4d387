"""Devices in lockstep with the oracle, shared by all the tests in this folder."""

from functools import cache

import pytest

from opaquegen.reference import edwards, x25519
from support.exchanges import Lockstep

_REMEMBERED = {edwards: cache(edwards.multiply), x25519: cache(x25519.multiply)}


@pytest.fixture(autouse=True)
def remember_products(monkeypatch):
    """A disturbed exchange repeats most of an honest one's multiplications, which are slow."""
    for module, multiply in _REMEMBERED.items():
        monkeypatch.setattr(module, "multiply", multiply)


@pytest.fixture(scope="session")
def device_for(device, host_device):
    """`device_for(target, profile)` runs a portable tree here, and any other in the emulator."""
    return lambda target, profile: (
        host_device(profile) if target == "portable" else device(target, profile)
    )


@pytest.fixture(scope="session")
def host(host_device):
    return Lockstep(host_device())


@pytest.fixture(scope="session")
def emulated(device):
    """Every buffer is at an odd address."""
    return Lockstep(device(), misalign=1)


@pytest.fixture(params=["host", "emulated"])
def either(request):
    return request.getfixturevalue(request.param)
