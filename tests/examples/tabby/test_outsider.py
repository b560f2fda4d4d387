"""The example uses only the public interface, and the library knows nothing of the example."""

import ast
import re
import sys
from importlib import import_module

import pytest

from opaquegen import reference
from support.tabby import EXAMPLE
from support.tools import ROOT

pytestmark = pytest.mark.quick

PUBLIC_MODULES = {
    *("opaquegen.codegen", "opaquegen.errors", "opaquegen.hil", "opaquegen.testing"),
    *(f"opaquegen.reference.{name}" for name in reference.__all__),
}


def files(*patterns):
    found = [path for pattern in patterns for path in EXAMPLE.rglob(pattern)]
    return [path for path in found if "build" not in path.relative_to(EXAMPLE).parts]


def private_uses(source):
    """Whole modules count as private too, since they would give a way to their private names."""
    allowed = sys.stdlib_module_names - {"importlib"} | {path.stem for path in files("*.py")}
    allowed |= {"hypothesis", "snowshoe"}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names if each.name.split(".")[0] not in allowed)
        elif isinstance(node, ast.ImportFrom) and node.module in PUBLIC_MODULES:
            public = import_module(node.module).__all__
            yield from (each.name for each in node.names if each.name not in public)
        elif isinstance(node, ast.ImportFrom):
            if not node.level and node.module.split(".")[0] not in allowed:
                yield node.module
        elif (
            isinstance(node, ast.Attribute)
            and node.attr.startswith("_")
            and ast.unparse(node.value) != "self"
        ):
            yield node.attr


def test_it_uses_no_private_name():
    assert len(files("*.py")) > 5
    assert [use for path in files("*.py") for use in private_uses(path.read_text())] == []


@pytest.mark.parametrize(
    "source",
    [
        "from opaquegen.hil.chip import Chip",
        "from opaquegen.hil import api",
        "from opaquegen.reference.formulas import leaves",
        "import opaquegen.hil",
        "import importlib",
        "from support.tools import ROOT",
        "bits._value",
    ],
)
def test_a_private_name_is_noticed(source):
    assert list(private_uses(source))


def test_its_c_and_its_build_reach_nothing_outside_its_folder():
    own = {path.name for path in files("*.h")} | {"snowshoe_formula.h", "order_formula.h"}
    for path in files("*.c", "*.h", "*.ld", "Makefile"):
        text = path.read_text()
        assert set(re.findall(r'#include "(.*)"', text)) <= own, path
        assert "../" not in text, path


def test_the_tutorial_emits_the_formulas_that_the_firmware_needs():
    """Its command writes the Makefile's folder, so one with fewer would break the next `make`."""
    readme, makefile = (
        re.findall(r"snowshoe/\w+\.py:[\w,]+", (EXAMPLE / name).read_text(encoding="utf-8"))
        for name in ("README.md", "Makefile")
    )
    assert readme == [formulas for formulas in makefile if "scalars.py" not in formulas] != []


def test_nothing_of_it_is_in_a_tree_or_in_the_package():
    for folder in ("out", "cli", "codegen", "hil", "reference", "templates"):
        for path in (ROOT / folder).rglob("*"):
            if path.is_file() and path.suffix != ".pyc":
                text = path.name.encode() + path.read_bytes()
                assert not re.search(rb"tabby|snowshoe|cymric|lyra", text.lower()), path
