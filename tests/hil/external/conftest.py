"""Builds firmware around a saved harness as a user would, and runs it in QEMU."""

import hashlib
from contextlib import contextmanager
from pathlib import Path

import pytest

from opaquegen.hil.boards.qemu import serve_qemu
from opaquegen.hil.emitted.staging import as_tree
from opaquegen.hil.external import save_harness
from opaquegen.hil.launch import EXTERNAL, Setup
from opaquegen.hil.toolchain import run_tool, tree_sources
from support.pages import snippets
from support.tools import ROOT, needs

FIRMWARE = Path(__file__).with_name("firmware")
CPUS = {"microbit": "cortex-m0", "mps2-an386": "cortex-m4"}

# Time then follows the instructions, at about one for each tick of the machine's clock.
COUNT_INSTRUCTIONS = {"microbit": ["-icount", "6"], "mps2-an386": ["-icount", "5"]}


def compiler(machine):
    return ["arm-none-eabi-gcc", f"-mcpu={CPUS[machine]}", "-mthumb", "-Os", "-std=c99"]


@pytest.fixture(scope="session")
def users_build(built_once):
    """`users_build(machine, tree)` is a folder with the saved harness, and all the objects."""
    needs("arm-none-eabi-gcc", "qemu-system-arm")

    def build(machine, tree, folder):
        with as_tree(tree, Setup(EXTERNAL)) as source:
            saved = [
                path for path in save_harness(source, folder / "harness") if path.suffix == ".c"
            ]
        code = tree_sources(tree) if source == tree else sorted(tree.glob("*.[cS]"))
        [systick] = [s for s in snippets(ROOT / "docs/harness.md") if s.title == "systick.c"]
        (folder / systick.title).write_text(systick.text)
        ours = [folder / systick.title, FIRMWARE / f"{machine}.c"]
        command = [
            *compiler(machine),
            f"-I{tree}/include",
            f"-I{tree}/src",
            f"-I{tree}",
            "-r",
            "-nostdlib",
        ]
        run_tool([*command, *saved, *ours, *code, "-o", folder / "all.o"], "compile")

    def provide(machine, tree):
        name = f"{machine}-{hashlib.sha256(bytes(tree)).hexdigest()[:8]}"
        return built_once(name, lambda folder: build(machine, tree, folder))

    return provide


@pytest.fixture
def users_board(users_build, tmp_path):
    """`with users_board(machine, tree, **macros) as options` runs it, for one command."""

    @contextmanager
    def start(machine, tree, **macros):
        built, elf = users_build(machine, tree), tmp_path / "users.elf"
        command = [*compiler(machine), *(f"-D{name}={value}" for name, value in macros.items())]
        command += [f"-I{built}/harness", FIRMWARE / "main.c", built / "all.o"]
        run_tool([*command, "-T", FIRMWARE / "memory.ld", "-nostdlib", "-lgcc", "-o", elf], "link")
        timing = COUNT_INSTRUCTIONS[machine] if "CYCLES" in macros else []
        with serve_qemu(elf, machine, uart_index=0, options=timing) as url:
            yield ["--board", "external", "--port", url]

    return start


@pytest.fixture(scope="session")
def small_tree(tree):
    """`small_tree(machine)` has only X25519, so that it builds and runs quickly."""
    return lambda machine: tree(CPUS[machine], only=("x25519",))
