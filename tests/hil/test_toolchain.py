import ctypes
import shutil

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil import toolchain
from opaquegen.hil.image import Image
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import find_toolchain, public_functions
from support.builds import toolchain_or_skip
from support.host import build_tree_library

HEADER = """\
#include <stdint.h>
typedef int (*og_callback)(void);
int og_sum(uint32_t count);
int og_unused(uint32_t a,
              uint32_t b);
"""
# The initialiser and the assignment make a compiler call memset and memcpy.
SOURCE = """\
#include "sum.h"
typedef struct { uint32_t word[100]; } table;
__attribute__((noinline)) void fill(table *t, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) t->word[i] += i;
}
int og_sum(uint32_t count)
{
    table first = {{0}}, second;
    fill(&first, count);
    second = first;
    fill(&second, count);
    return first.word[count - 1] + second.word[count - 1] + second.word[99];
}
int og_unused(uint32_t a, uint32_t b) { return a * b; }
"""


@pytest.fixture
def small_tree(tmp_path):
    folder = tmp_path / "-a tree, $(with) 'odd' @name;"
    for path, text in (("include/sum.h", HEADER), ("src/sum.c", SOURCE)):
        (folder / path).parent.mkdir(parents=True)
        (folder / path).write_text(text)
    return folder


def hide(monkeypatch, *programs):
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **more: None if name in programs else which(name, **more)
    )


@pytest.mark.parametrize(
    ("compiler", "settings"),
    [
        ("gcc", {"level": "0", "fpu": True}),
        ("gcc", {"lto": True}),
        ("clang", {"level": "s"}),
        ("clang", {"lto": True}),
        pytest.param("zig", {"level": "s"}, marks=pytest.mark.slow),
    ],
)
def test_each_compiler_builds_a_tree_whatever_its_path(compiler, settings, small_tree):
    elf = toolchain_or_skip(compiler, **settings).build_tree(small_tree, small_tree / "build")
    assert Machine(elf).call("og_sum", 11).r0 == 30


def test_gcc_needs_no_c_library(small_tree, monkeypatch):
    gcc = toolchain_or_skip("gcc")
    monkeypatch.setattr(toolchain, "_has_newlib", lambda _program: False)
    machine = Machine(gcc.build_tree(small_tree, small_tree / "build"))
    assert "__aeabi_memclr4" in machine.image.symbols
    assert machine.call("og_sum", 11).r0 == 30


def test_keep_drops_what_is_not_reached(small_tree, tmp_path):
    compiler = find_toolchain()
    objects = compiler.compile_tree(small_tree, tmp_path)
    part = Image(compiler.link(objects, tmp_path / "part.elf", keep=["og_unused"]))
    assert "og_sum" not in part.symbols
    assert part.flash - part.sizes["og_unused"] in (0, 2)  # padding
    assert part.static_ram == 0


def test_public_functions_come_from_the_headers(small_tree):
    assert public_functions(small_tree) == ["og_sum", "og_unused"]


@pytest.mark.slow
def test_zig_stands_in_for_missing_compilers(small_tree, monkeypatch):
    hide(monkeypatch, "arm-none-eabi-gcc", "cc")
    assert find_toolchain().compiler == "zig"
    library = ctypes.CDLL(str(build_tree_library(small_tree, small_tree / "host")))
    assert library.og_sum(11) == 30


@pytest.mark.parametrize(
    ("find", "advice"),
    [
        (find_toolchain, "pip install"),
        (lambda: find_toolchain("gcc"), "gcc-arm-none-eabi"),
        (lambda: find_toolchain("icc"), "Choose from: gcc, clang, zig"),
        (lambda: find_toolchain(level="fast"), "unknown optimisation level"),
        (toolchain.host_compiler, "pip install"),
    ],
)
def test_a_missing_compiler_is_a_usage_error(find, advice, monkeypatch):
    hide(monkeypatch, "arm-none-eabi-gcc", "cc", "zig")
    with pytest.raises(UsageError, match=advice):
        find()


def test_a_compile_error_shows_the_file_and_line(small_tree, tmp_path):
    (small_tree / "src/sum.c").write_text("int f(void)\n{ return missing; }\n")
    with pytest.raises(UsageError, match=r"(?s)could not compile .*sum\.c:2.*missing"):
        find_toolchain().compile_tree(small_tree, tmp_path)


def test_a_folder_without_sources_is_refused(tmp_path):
    with pytest.raises(UsageError, match="no sources"):
        find_toolchain().compile_tree(tmp_path, tmp_path)
