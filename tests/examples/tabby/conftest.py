"""Builds the example as an outsider would: from a copy of its folder, outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from support.tabby import EXAMPLE, in_bytes
from support.tabby_answers import STATED
from support.tools import needs, shared_vectors


@pytest.fixture(params=["stated", "published"])
def answers(request):
    """`answers(kind)` lists the known answers of that kind."""
    source = STATED if request.param == "stated" else shared_vectors("tabby.json")
    assert set(source) - {"about"} == set(STATED), "the file has a kind that no test reads"

    def of_kind(kind):
        assert source[kind]
        return in_bytes(source[kind])

    return of_kind


def _make(folder, *words):
    settings = [f"PYTHON={sys.executable}", "CFLAGS=-O2 -Wall -Wextra -pedantic -Werror"]
    done = subprocess.run(
        ["make", "-s", "-C", folder, *settings, *words], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def project(built_once):
    needs("make", "cc", "arm-none-eabi-gcc")

    def build(folder):
        ignored = shutil.ignore_patterns("build", "__pycache__")
        shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True, ignore=ignored)
        _make(folder)

    return built_once("tabby", build)


@pytest.fixture(scope="session")
def make_tabby():
    """`make_tabby(folder, *words)` runs make there, and returns what it printed."""
    return _make
