"""Builds the examples as their README does, but from fresh trees and outside the repository."""

import subprocess

import pytest

from support.tools import ROOT, needs


@pytest.fixture(scope="session")
def make(tree):
    """`make(example, folder, *words)` is the command that builds an example into `folder`."""

    def command(example, folder, *words):
        on_host = example == "walkthrough"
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
