"""Builds the examples as their README does, but from fresh trees and outside the repository."""

import subprocess

import pytest

from opaquegen.hil.toolchain import tree_sources
from support.example_server import EXAMPLE, HostServer, ServerChip, client
from support.tools import ROOT, needs


@pytest.fixture(scope="session")
def make(tree):
    """`make(example, folder, *words)` is the command that builds an example into `folder`."""

    def command(example, folder, *words):
        on_host = example in ("walkthrough", "key-holder")
        needs("make", "cc" if on_host else "arm-none-eabi-gcc")
        settings = [f"TREE={tree('portable' if on_host else 'cortex-m4')}", f"BUILD={folder}"]
        settings.append("CFLAGS=-O2 -Wall -Wextra -pedantic -Werror")
        return ["make", "-s", "-C", ROOT / "examples" / example, *settings, *words]

    return command


@pytest.fixture(scope="session")
def built_example(make, built_once):
    """`built_example(example, *words)` is the folder that `make` filled."""

    def provide(example, *words):
        def build(folder):
            subprocess.run(make(example, folder, *words), check=True)

        return built_once("-".join(["example", example, *words]), build)

    return provide


@pytest.fixture
def firmware(built_example):
    return built_example("stm32-server") / "server-f407.elf"


@pytest.fixture
def device(firmware):
    """The real firmware on the emulated chip, with alice enrolled."""
    device = ServerChip(firmware).boot(button=True)
    client.enrol(device, "alice", b"right")
    return device


@pytest.fixture(scope="session")
def host_program(tree, built_once):
    """The server's portable files, built for this machine. They are checked for bad accesses."""
    needs("cc")
    portable = tree("portable", only=("opaque", "channel"))

    def build(folder):
        compiler = ["cc", "-std=c99", "-O1", f"-I{portable}/include"]
        subprocess.run([*compiler, "-c", *tree_sources(portable)], cwd=folder, check=True)
        names = ["main.c", "server.c", "session.c", "store.c", "messages.c", "lines.c"]
        sources = [*(EXAMPLE / name for name in names), ROOT / "tests/examples/host_board.c"]
        flags = ["-Dmain=firmware_main", f"-I{EXAMPLE}", "-D_FORTIFY_SOURCE=2"]
        flags += [f"-I{ROOT}/hil/families/shared", "-fsanitize=undefined"]
        flags += ["-fsanitize-undefined-trap-on-error", "-fstack-protector-all"]
        command = [*compiler, *flags, *sources, *folder.glob("*.o"), "-o", folder / "server"]
        subprocess.run(command, check=True)

    return built_once("example-on-the-host", build) / "server"


@pytest.fixture
def host(host_program, tmp_path):
    return HostServer(host_program, tmp_path / "flash")
