"""Devices whose every call is compared with the oracle, shared by the tests in this folder.

test_opaque.py, test_cpace.py and test_aucpace.py hold what is particular to one protocol. Most
others take their calls from hil/suites, and so cover a new primitive as they are.
"""

from functools import cache

import pytest

from opaquegen.reference import edwards, x25519
from support.exchanges import Lockstep

_REMEMBERED = {edwards: cache(edwards.multiply), x25519: cache(x25519.multiply)}


@pytest.fixture(autouse=True)
def remember_products(monkeypatch):
    """An altered exchange repeats most of the honest one's multiplications, so cache them."""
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


@pytest.fixture(params=["host", pytest.param("emulated", marks=pytest.mark.slow)])
def either(request):
    """The portable tree on this machine, and in the slow tier the Cortex-M4 tree too."""
    return request.getfixturevalue(request.param)
