"""Every snippet in the manual is compiled, run or parsed. Its fence's language says which.

c                 a whole translation unit: compiled without a warning
python            run; one page's snippets share their names
sh                run in order, in one folder. The README's install the project, so CI runs them.
console           commands that are slow or need a board: parsed, and what they name must exist
toml, json        read as a board description and as a vector file
cmake, make, js   saved under their title, for a later sh snippet to use
text              output or a diagram
"""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from opaquegen.hil.boards.board_file import read_board
from opaquegen.hil.vectors import read_vectors
from opaquegen.main import app
from support.pages import PAGES, README, Snippet, inline_tokens, page_name, snippets
from support.tools import ROOT, needs

SYSTEM_TOOLS = r"(?<![\w-])(cc|clang|cmake|make|node|npm|arm-none-eabi-gcc)(?![\w-])"
each_page = pytest.mark.parametrize("page", PAGES, ids=page_name)


class Reader:
    """Follows a page from top to bottom in `folder`. `clone` has the two committed trees."""

    def __init__(self, folder, clone, run_shell=True):
        self.folder, self.clone, self.run_shell = folder, clone, run_shell
        self.names, self.unused_files = {"__name__": "__main__"}, []

    def follow(self, snippet):
        if snippet.title:
            (self.folder / snippet.title).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / snippet.title).write_text(snippet.text, encoding="utf-8")
        check = getattr(self, f"read_{snippet.language}", None)
        assert check, f"{snippet.place}: no check for the language {snippet.language!r}"
        check(snippet)

    def run(self, snippet, *command, stdin=""):
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "OPAQUEGEN": str(self.clone),
            "npm_config_prefer_offline": "true",
            "npm_config_audit": "false",
            "npm_config_update_notifier": "false",
        }
        done = subprocess.run(
            command, input=stdin, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{snippet.place}:\n{done.stdout}{done.stderr}"

    def read_c(self, snippet):
        needs("cc")
        flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I."]
        flags.append(f"-I{self.clone}/out/portable/include")
        flags += [f"-I{ROOT}/hil/firmware/portable", f"-idirafter{ROOT}/tests/docs/sdk_stand_ins"]
        self.run(snippet, "cc", *flags, "-xc", "-c", "-", "-o", os.devnull, stdin=snippet.text)

    def read_python(self, snippet):
        exec(compile(snippet.text, snippet.title or snippet.place, "exec"), self.names)

    def read_sh(self, snippet):
        needs("bash")
        if self.run_shell:
            needs(*re.findall(SYSTEM_TOOLS, snippet.text))
        mode = "-ec" if self.run_shell else "-nc"
        self.run(snippet, "bash", "-o", "pipefail", mode, snippet.text)
        self.unused_files.clear()

    def read_console(self, snippet):
        commands = re.findall(r"^\$ (.*)", snippet.text.replace("\\\n", " "), re.MULTILINE)
        assert commands, f"{snippet.place}: no line starts with '$ '"
        for command in commands:
            check_flags(command, snippet.place)
            check_command(shlex.split(command, comments=True), snippet.place)

    def saved(self, snippet):
        path = self.folder / f"snippet.{snippet.language}"
        path.write_text(snippet.text, encoding="utf-8")
        return path

    def read_toml(self, snippet):
        read_board(self.saved(snippet))

    def read_json(self, snippet):
        assert read_vectors(self.saved(snippet)).cases

    def read_text(self, snippet):
        """Nothing runs it."""

    def read_js(self, snippet):
        assert snippet.title, f'{snippet.place}: name its file with title="..."'
        self.unused_files.append(snippet.place)

    read_cmake = read_make = read_js


def check_flags(line, place):
    commands = typer.main.get_command(app).commands
    for name, arguments in re.findall(r"(?:^|[ /])opaquegen ([a-z]+)\b([^|&;#]*)", line):
        assert name in commands, f"{place}: there is no command {name}"
        known = {flag for p in commands[name].params for flag in p.opts + p.secondary_opts}
        for flag in re.findall(r"(?<![\w-])--[a-z][\w-]*", arguments):
            assert flag in known | {"--help"}, f"{place}: opaquegen {name} has no {flag}"


def check_command(words, place):
    match words:
        case ["opaquegen", name, *arguments]:
            try:
                typer.main.get_command(app).commands[name].make_context(name, arguments)
            except typer.BadParameter as error:
                raise AssertionError(f"{place}: {error}") from error
        case ["python", "-m", module, *_]:
            assert importlib.util.find_spec(module), f"{place}: there is no module {module}"
    for word in words:
        if word.startswith(("tests/", "examples/", ".ci/")) and "/build/" not in word:
            assert (ROOT / word).exists(), f"{place}: there is no {word}"


@pytest.fixture
def clone(tree, tmp_path):
    for target in ("cortex-m4", "portable"):
        shutil.copytree(tree(target), tmp_path / "clone/out" / target)
    return tmp_path / "clone"


@each_page
def test_its_snippets_work(page, clone, tmp_path, monkeypatch, request):
    text, folder = page.read_text(encoding="utf-8"), clone
    if "$OPAQUEGEN" in text:
        folder = tmp_path / "empty"
        folder.mkdir()
    if "npm install" in text:
        request.getfixturevalue("node_packages")  # skips where they cannot be had
    monkeypatch.chdir(folder)
    reader = Reader(folder, clone, run_shell=page != README)
    for snippet in snippets(page):
        reader.follow(snippet)
    assert not reader.unused_files, "no sh snippet follows these"


def test_the_walk_names_each_file_in_its_prose():
    """Markdown viewers do not show a fence's title."""
    page = ROOT / "docs/integrating.md"
    named = {code.content for code in inline_tokens(page, "code_inline")}
    titles = {snippet.title for snippet in snippets(page) if snippet.title}
    assert "device.c" in titles <= named


@each_page
def test_the_commands_in_its_prose_exist(page):
    for code in inline_tokens(page, "code_inline"):
        check_flags(code.content, page_name(page))


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("c", '#include "opaquegen/opaque.h"\nint f(void) { return og_opaque_missing(); }\n'),
        ("python", "assert 1 + 1 == 3"),
        ("sh", "false | true\ntrue"),
        ("console", "$ opaquegen generate --no-such-flag"),
        ("console", "$ .venv/bin/opaquegen nonsense"),
        ("console", "$ opaquegen hil --count many"),
        ("console", "$ python -m opaquegen.missing"),
        ("console", "$ pytest tests/missing"),
        ("js", "1"),
        ("", "no language"),
    ],
)
def test_a_broken_snippet_is_caught(clone, language, text):
    with pytest.raises(AssertionError):
        Reader(clone, clone).follow(Snippet("here", language, None, text))
