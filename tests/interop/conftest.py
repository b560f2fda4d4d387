"""Our three implementations and the two peers, each started when a test first asks for it."""

import subprocess

import pytest

from support.parties import OnDevice, Oracle
from support.peers import OpaqueKe, Serenity


@pytest.fixture(scope="session")
def oracle():
    return Oracle()


@pytest.fixture(scope="session")
def host(host_device):
    return OnDevice(host_device())


@pytest.fixture(scope="session")
def cortex_m4(device):
    return OnDevice(device())


@pytest.fixture(scope="session")
def opaque_ke():
    return OpaqueKe()


@pytest.fixture(scope="session")
def serenity(node_packages):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["node", "bridge.mjs"], cwd=node_packages, text=True, **pipes) as process:
        yield Serenity(process)


@pytest.fixture(params=["oracle", "host", pytest.param("cortex_m4", marks=pytest.mark.slow)])
def ours(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["oracle", "host"])
def ours_with_memory(request):
    """Those with enough memory for Argon2id at another library's default costs."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["opaque_ke", "serenity"])
def peer(request):
    return request.getfixturevalue(request.param)
