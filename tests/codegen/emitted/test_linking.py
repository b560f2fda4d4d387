"""Emitted folders link with each other and with a tree, and a wrong pairing does not link."""

import ctypes

import pytest

from opaquegen.codegen import emit
from opaquegen.errors import UsageError
from opaquegen.hil.toolchain import host_compiler, run_tool, tree_sources
from opaquegen.reference.field import P
from support.builds import toolchain_or_skip
from support.host import build_library
from support.tools import needs
from support.user_formulas import halve, quotient, rotate

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wvla", "-Werror"]
MERSENNE = 2**127 - 1


def ladder_start(a):
    """A tree has a function of this name."""
    return a + a


FOLDERS = {
    "plain": ([quotient, ladder_start], {}),
    "same_field": ([rotate], {"wipe": True}),
    "same_name": ([quotient], {"modulus": MERSENNE}),
    "named": ([quotient, halve], {"modulus": MERSENNE, "name": "toy", "wipe": True}),
}


@pytest.fixture(scope="module")
def folders(built_once):
    def build(root):
        for name, (formulas, options) in FOLDERS.items():
            emit(root / name, formulas, **options)

    return built_once("emitted-to-link", build)


def sources(folder):
    return sorted(folder.glob("*.[cS]"))


def written(path, text):
    path.write_text(text)
    return path


def test_assembly_links_with_a_tree(folders, arm_build, tmp_path):
    toolchain, objects = toolchain_or_skip(flags=STRICT), arm_build().objects
    for name in FOLDERS:
        objects += toolchain.compile(sources(folders / name / "cortex-m4"), tmp_path / name)
    assert toolchain.link(objects, tmp_path / "all.elf").is_file()


PROGRAM = """
#include "opaquegen/x25519.h"
#include "plain/portable/formula.h"
#include "named/portable/toy_formula.h"

/* Each 32 bytes become 1 / themselves, in two fields. Every output is also an input. */
void invert_both(uint8_t *bytes)
{
    og_fe a, one = {{1}};
    og_toy_fe b, other_one = {{1}};

    og_fe_from_bytes(&a, bytes);
    og_quotient(&a, &one, &a);
    og_fe_to_bytes(bytes, &a);
    og_toy_fe_from_bytes(&b, bytes + 32);
    og_toy_quotient(&b, &other_one, &b);
    og_toy_fe_to_bytes(bytes + 32, &b);
}

void halve_in_place(uint8_t *data, uint8_t *half)
{
    og_toy_fe c = {{0}};

    og_toy_halve(half, &c, data, data, &c);
    og_toy_fe_to_bytes(half, &c);
}
"""


def test_c_links_with_a_tree_and_each_folder_computes_in_its_own_field(folders, tree, tmp_path):
    portable = tree("portable", only=("x25519",))
    files = [file for name in FOLDERS for file in sources(folders / name / "portable")]
    files += [written(tmp_path / "program.c", PROGRAM), *tree_sources(portable)]
    includes = [folders, portable / "include"]
    library = ctypes.CDLL(str(build_library(files, tmp_path, includes, [*STRICT, "-O0"])))

    numbers = ctypes.create_string_buffer((5).to_bytes(32, "little") * 2, 64)
    library.invert_both(numbers)
    assert int.from_bytes(numbers[:32], "little") == pow(5, -1, P)
    assert int.from_bytes(numbers[32:48], "little") == pow(5, -1, MERSENNE)

    number = 3**320
    data, half = (ctypes.create_string_buffer(number.to_bytes(64, "little")) for _ in range(2))
    library.halve_in_place(data, half)
    assert int.from_bytes(data[:2], "little") == number >> 500
    assert int.from_bytes(half[:16], "little") == number % MERSENNE // 2
    assert library.og_quotient  # the symbol of the first release


@pytest.mark.parametrize(
    ("taken", "missing"),
    [("formula.S", "og_p127_.*_fe_sqr_regs"), ("caller.c", "og_p127_.*_quotient")],
)
def test_code_for_one_field_does_not_link_against_another(folders, tmp_path, taken, missing):
    ours, theirs = folders / "same_name/cortex-m4", folders / "plain/cortex-m4"
    caller = '#include "formula.h"\nvoid f(og_fe *a) { og_quotient(a, a, a); }\n'
    source = written(tmp_path / taken, caller) if taken == "caller.c" else ours / taken
    toolchain = toolchain_or_skip()
    objects = toolchain.compile([source], tmp_path / "ours", [ours])
    objects += toolchain.compile(sources(theirs), tmp_path / "theirs")
    with pytest.raises(UsageError, match=f"undefined.*{missing}"):
        toolchain.link(objects, tmp_path / "wrong.elf")


def test_two_headers_with_the_same_short_names_need_the_full_ones(folders, tmp_path):
    text = '#include "plain/portable/formula.h"\n#include "same_name/portable/formula.h"\n'
    command = [*host_compiler(), *STRICT, f"-I{folders}", "-c", written(tmp_path / "both.c", text)]
    command += ["-o", tmp_path / "both.o"]
    with pytest.raises(UsageError, match="Emit one with --name"):
        run_tool(command, "compile")
    run_tool([*command, "-DOG_FULL_NAMES"], "compile")


def test_the_header_suits_cpp(folders, tmp_path):
    needs("clang++", "nm")
    text = '#include "formula.h"\nvoid f(og_fe *a) { og_quotient(a, a, a); og_fe_sqr(a, a); }\n'
    source, output = written(tmp_path / "use.cpp", text), tmp_path / "use.o"
    run_tool(["clang++", f"-I{folders}/plain/portable", "-c", source, "-o", output], "compile")
    symbols = run_tool(["nm", "-u", output], "list").split()[1::2]
    assert symbols == ["og_p25519_quotient", "og_p25519_quotient_fe_sqr"]
