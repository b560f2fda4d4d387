"""No line through which a build could change assembly goes unnoticed, and no harmless one fails."""

import pytest

from opaquegen.codegen import Options
from opaquegen.codegen.targets import TARGETS
from opaquegen.hil.verify.conditionals import conditions_around_edits, read_source
from opaquegen.hil.verify.objects import Export, assembly_objects
from opaquegen.hil.verify.same_tree import has_code_of
from support.builds import toolchain_or_skip

ASSEMBLY_TARGETS = [name for name, target in TARGETS.items() if not target.runs_on_host]
GENERATED = "#if defined(__clang__)\n.section .note.GNU-stack\n#endif\n"
HEADERS = {
    "plain.h": "#ifndef PLAIN_H\n#define PLAIN_H\n#define carry r12\n#endif\n",
    "chooses.h": "#ifdef NDEBUG\n#define sbcs subs\n#endif\n",
    "nested.h": '#include "chooses.h"\n#include "nested.h"\n',
    "false_guard.h": "#ifndef __ARM_PCS_VFP\n#define __ARM_PCS_VFP\nnop\n#endif\n",
    "prelude.h": GENERATED,
}
DEPENDENT = [
    "#ifndef __ARM_PCS_VFP\nnop\n#endif",
    "#if 0\n#elif SPEED\nnop\n#endif",
    "  #  if SPEED\n#else\nnop\n#endif",
    "/* a */ # /* b */ ifdef SPEED\nnop\n#endif",
    "#i\\\nfdef SPEED\nnop\n#endif",
    "%:ifdef SPEED\nnop\n%:endif",
    "#ifdef SPEED\n#error no\n#else\nnop\n#endif",
    "#ifdef SPEED\n#undef carry\n#endif",
    "#ifndef FOLD\n#define FOLD 38\n#endif",
    '@ it\'s "/*"\n#ifdef SPEED\nnop\n#endif',
    ".ifdef SPEED\nnop\n.endif",
    "nop; 1: .IFNDEF SPEED; nop; .endif",
    ".if 1 - SPEED\nnop\n.endif",
    ".if 0\n.elseif SPEED\nnop\n.endif",
    ".macro fold\n.ifc a,SPEED\nnop\n.endif\n.endm",
    ".macro do what\n.\\what SPEED\n.endm",
    "#define WHEN .ifdef\nWHEN SPEED",
    "#define JOIN(a, b) a ## b",
    ".rept __OPTIMIZE__\nnop\n.endr",
    "#define TIMES __ARM_FP\n",
    "movs r0, #__ARM_ARCH",
    '.include "plain.h"',
    '.incbin "code.bin"',
    "#include <board.h>",
    '#include "elsewhere.h"',
    '#include "../outside.h"',
    "#include CONFIG",
    *(f'#include "{name}"' for name in ("chooses.h", "nested.h", "false_guard.h")),
    GENERATED,
]
HARMLESS = [
    "@ .if and #if and __ARM_FP\n/* #ifdef X\n#if Y */\n// .ifdef Z",
    "#if 0\nnop\n#else\nnop\n#endif",
    ".if 1\nnop\n.endif",
    '#if !defined(__thumb2__)\n#error "use -mthumb"\n#endif',
    "#define carry r12\ncarry2 .req r11",
    ".macro twice what\n\\what\n\\what\n.endm\n.rept 2\nnop\n.endr",
    ".macro F name\n.section .text.\\name\n.Lloop\\@: b .Lloop\\@\n.endm",
    '#include "plain.h"\n#include "prelude.h"',
    ".Lif_done: b .Lif_done",
]


def dependences(folder, source):
    (folder / "outside.h").write_text("")
    (tree := folder / "tree").mkdir()
    for name, text in (HEADERS | {"code.S": f"nop\n{source}\n"}).items():
        (tree / name).write_text(text)
    return read_source(tree, "code.S", {"prelude.h": GENERATED}).dependences


@pytest.mark.quick
@pytest.mark.parametrize("source", DEPENDENT)
def test_a_dependence_on_the_build_is_found(tmp_path, source):
    assert dependences(tmp_path, source)


@pytest.mark.quick
@pytest.mark.parametrize("source", HARMLESS)
def test_what_every_build_reads_alike_is_allowed(tmp_path, source):
    assert dependences(tmp_path, source) == []


@pytest.mark.quick
def test_the_place_is_named(tmp_path):
    [found] = dependences(tmp_path, "/*\n*/\nFUNCTION og_f\n.ifdef X\n.endif\nEND og_f")
    assert str(found) == "`.ifdef X` (code.S:5, in og_f) is a conditional"


@pytest.mark.slow
@pytest.mark.parametrize("target", ASSEMBLY_TARGETS)
def test_the_generators_own_conditionals_change_no_instruction(arm_build, tmp_path, target):
    """`verify` trusts them, and expects any compiler's image to have the same instructions."""
    build = arm_build(target, compiler="gcc")
    core, sources = build.toolchain.core, sorted(build.tree.glob("src/*.S"))
    prelude = Options(target).recipe.target.prelude()
    for source in sources:
        assert read_source(build.tree, f"src/{source.name}", prelude).dependences == []

    def exports(folder):
        return {e.name: e for each in assembly_objects(build.tree, folder) for e in each.exports}

    expected = exports(build.elf.parent)
    for compiler, flags in [("gcc", ["-fPIE", "-DNDEBUG"]), ("clang", []), ("zig", [])]:
        other = toolchain_or_skip(compiler, level="0", core=core, fpu=bool(core.fpu), flags=flags)
        other.compile(sources, tmp_path / compiler)
        found = exports(tmp_path / compiler)
        differing = [name for name, e in expected.items() if not has_code_of(e, found[name].code)]
        assert differing == [], compiler


@pytest.mark.quick
@pytest.mark.parametrize(
    ("other", "same"),
    [("401e", True), ("801e", False), ("481e", False), ("401c", False), ("401e00bf", False)],
)
def test_only_another_encoding_of_an_instruction_counts_as_the_same(other, same):
    decrement = Export("og_f", False, bytes.fromhex("0138"), {})  # subs r0, #1
    assert has_code_of(decrement, bytes.fromhex(other)) == same


MARGINS = """#ifndef OG_MARGIN_H
#define OG_MARGIN_H
int before;
#if defined(__ARM_FP)
int hard, spare;
int lost;
#elif defined(__thumb2__)
int soft;
#endif
int after;
#endif
"""


@pytest.mark.quick
@pytest.mark.parametrize(
    ("old", "new", "conditions"),
    [
        ("before", "first", []),
        ("int after;", "", []),
        ("int hard", "/* reviewed */ int hard", []),
        (", spare", "", ["#if defined(__ARM_FP)"]),
        ("int lost;", "", ["#if defined(__ARM_FP)"]),
        ("soft", "other", ["#elif defined(__thumb2__)", "#if defined(__ARM_FP)"]),
        ("int after;", "#ifdef NDEBUG\nint after;\n#endif", ["#ifdef NDEBUG"]),
    ],
)
def test_an_edit_to_c_that_a_build_may_leave_out_is_noticed(old, new, conditions):
    assert sorted(conditions_around_edits(MARGINS, MARGINS.replace(old, new))) == conditions
