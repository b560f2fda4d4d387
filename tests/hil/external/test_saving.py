"""`--save-harness`: the files that it writes, and what a user's build may assume of them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from opaquegen.hil.external import save_harness
from opaquegen.hil.suites import SUITES
from opaquegen.hil.toolchain import run_tool
from support.tools import needs

WARNINGS = [
    *("-std=c99", "-pedantic", "-Werror", "-Wall", "-Wextra", "-Wshadow", "-Wconversion"),
    *("-Wundef", "-Wvla", "-Wcast-align", "-Wcast-qual", "-Wstrict-prototypes"),
    "-Wmissing-prototypes",
]
COMPILERS = {"gcc": ["arm-none-eabi-gcc"], "clang": ["clang", "--target=arm-none-eabi"]}
STATED_STACK = 2560
COMPILERS_OWN_HELPERS = re.compile(r"__gnu_thumb1_case_\w+|__aeabi_(u?idiv|uidivmod|l\w+)")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_our_own_firmware_is_built_from_the_very_same_files(opaquegen, tree, firmware):
    run = opaquegen("hil", tree(), "--save-harness", "harness", "--json")
    saved = contents(Path("harness"))
    del saved["manifest.json"]
    assert sorted(saved) == [Path(path).name for path in run.json["harness"]]
    assert all(re.fullmatch(r"og_hil(_\w+)?\.[ch]", name) for name in saved)
    assert saved.items() <= contents(firmware().elf.parent).items()


@pytest.mark.parametrize(
    ("compiler", "cpu", "level"),
    [
        ("gcc", "cortex-m0", "-O2"),
        pytest.param("gcc", "cortex-m0", "-O0", marks=pytest.mark.slow),
        pytest.param("gcc", "cortex-m4", "-Os", marks=pytest.mark.slow),
        pytest.param("clang", "cortex-m0", "-O0", marks=pytest.mark.slow),
        pytest.param("clang", "cortex-m4", "-O2", marks=pytest.mark.slow),
    ],
)
def test_it_asks_nothing_of_the_firmware_around_it(tree, tmp_path, compiler, cpu, level):
    needs(COMPILERS[compiler][0], "arm-none-eabi-nm")
    sources = [path for path in save_harness(tree(cpu), tmp_path / "h") if path.suffix == ".c"]
    command = [*COMPILERS[compiler], f"-mcpu={cpu}", "-mthumb", level, *WARNINGS, "-fstack-usage"]
    command += [f"-I{tree(cpu)}/include", f"-I{tree(cpu)}/src", "-c", *sources]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")

    listing = run_tool(["arm-none-eabi-nm", *tmp_path.glob("*.o")], "list symbols")
    symbols = re.findall(r" (\w) (\S+)$", listing, re.MULTILINE)
    assert {kind for kind, _ in symbols} <= set("TtRrU"), "it has static RAM"
    assert ("T", "og_hil_serve") in symbols
    assert [name for kind, name in symbols if kind in "TR" and name[:7] != "og_hil_"] == []
    foreign = {name for kind, name in symbols if kind == "U" and not name.startswith("og_")}
    assert [name for name in foreign if not COMPILERS_OWN_HELPERS.fullmatch(name)] == []

    frames = {path.stem: frame_sizes(path) for path in tmp_path.glob("*.su")}
    below_a_call = sum(frames.pop("og_hil_server")) + max(frames.pop("og_hil_call"))
    operation = max(frames.pop("og_hil_operations"))
    adapters = max(sum(sorted(sizes)[-3:]) for sizes in frames.values())  # they nest three deep
    state = max(each.state.size for each in SUITES.operations.values() if each.state)
    assert below_a_call + operation + adapters <= STATED_STACK + state


def frame_sizes(report):
    return [int(line.split("\t")[1]) for line in report.read_text().splitlines()]


def test_its_header_compiles_as_cpp(tree, tmp_path):
    needs("clang")
    save_harness(tree(), tmp_path)
    program = '#include "og_hil.h"\nvoid f(og_hil_port *p) { og_hil_serve(p, 0, 0); }'
    command = ["clang", "-xc++", "-Wall", "-Werror", f"-I{tmp_path}", "-S", "-o-", "-"]
    assembly = subprocess.run(command, input=program, capture_output=True, text=True).stdout
    assert re.search(r"\bog_hil_serve\b", assembly)  # and not a mangled name


def test_saving_again_replaces_only_its_own_files(opaquegen, tree):
    folder, smaller = Path("harness"), tree("cortex-m0", only=("x25519",))
    opaquegen("hil", tree(), "--save-harness", folder)
    (folder / "main.c").write_text("mine")
    assert opaquegen("hil", smaller, "--save-harness", folder).status == 0
    opaquegen("hil", smaller, "--save-harness", "fresh")
    assert contents(folder) == contents(Path("fresh")) | {"main.c": b"mine"}

    (folder / "og_hil_server.c").write_text("edited")
    before = contents(folder)
    run = opaquegen("hil", tree(), "--save-harness", folder)
    assert (run.status, "og_hil_server.c" in run.err, contents(folder)) == (2, True, before)


def test_another_folder_is_left_alone(opaquegen, tree):
    copy = shutil.copytree(tree(), Path("tree"))
    Path("project").mkdir()
    Path("project/og_hil.h").write_text("mine")
    before = sorted(Path().rglob("*"))
    for folder in ("project", "project/og_hil.h", copy, copy / "src/harness"):
        assert opaquegen("hil", copy, "--save-harness", folder).status == 2
    assert sorted(Path().rglob("*")) == before
    assert Path("project/og_hil.h").read_text() == "mine"


EXTERNAL = "--board external --port loop://"


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("hil --save-harness h", "needs the tree"),
        ("hil TREE --save-harness h --soak 1", "runs nothing"),
        (f"hil TREE --save-harness h {EXTERNAL}", "runs nothing"),
        ("hil TREE --board external", "needs --port"),
        ("bench TREE --board external", "needs --port"),
        (f"hil {EXTERNAL}", "needs the tree"),
        (f"bench {EXTERNAL}", "needs the tree"),
        (f"hil TREE {EXTERNAL} --compiler clang", "you build and flash"),
        (f"hil TREE {EXTERNAL} --cycles", "you build and flash"),
        (f"bench TREE {EXTERNAL} --cflags=-O3", "you build and flash"),
        (f"bench TREE {EXTERNAL} --breakdown og_x25519", "needs the cycle model"),
        (f"hil TREE {EXTERNAL} --save-firmware h", "use --save-harness"),
        ("hil TREE --board external --port no-such-port", "cannot open the port"),
        ("hil TREE --baud 9600", "--baud is for --board external"),
        ("bench TREE --baud 9600", "--baud is for --board external"),
    ],
)
def test_a_mistaken_command_is_explained(opaquegen, tree, command, complaint):
    run = opaquegen(*(tree() if word == "TREE" else word for word in command.split()))
    assert (run.status, complaint in run.err, list(Path().iterdir())) == (2, True, []), run


@pytest.mark.parametrize("options", ["--save-harness h", EXTERNAL, "--board External"])
def test_an_emitted_folder_needs_its_target_named(opaquegen, options):
    Path("formula.py").write_text("def square(x):\n    return x * x\n")
    assert opaquegen("analyze", "formula.py:square", "--emit", "emitted").status == 0
    run = opaquegen("hil", "emitted", *options.split())
    assert (run.status, "name the target" in run.err, Path("h").exists()) == (2, True, False), run
