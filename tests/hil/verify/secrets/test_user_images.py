"""Images as users link them: a main that calls a few functions, with code wherever they put it."""

import re

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.verify.secrets import check_image
from support.builds import toolchain_or_skip

MAIN = """
#include "opaquegen/ristretto255.h"
uint8_t a[32] = {1}, b[32], zeroed[20000];
int main(void) { og_scalar_mul(zeroed, a, b); return og_ristretto255_validate(a); }
"""
CALLED = {"og_scalar_mul", "og_ristretto255_validate"}
SCRIPT = """
MEMORY {{ FLASH : ORIGIN = {flash:#x}, LENGTH = 1M   RAM : ORIGIN = {ram:#x}, LENGTH = 64K }}
SECTIONS {{
    .start : {{ *(.text.startup.main .text.main) }} > FLASH
    .data : {{ *({in_ram}) *(.data*) }} > RAM AT> FLASH
    .text : {{ *(.text*) *(.rodata*) }} > FLASH
    .bss (NOLOAD) : {{ *(.bss*) }} > RAM
    /DISCARD/ : {{ *(.ARM.exidx*) }}
}}
"""


@pytest.fixture
def link(tmp_path):
    def with_main(build, toolchain, also=(), flash=0x0800_0000, ram=0x2000_0000, in_ram=".none"):
        (tmp_path / "main.c").write_text(MAIN)
        (tmp_path / "chip.ld").write_text(SCRIPT.format(flash=flash, ram=ram, in_ram=in_ram))
        own = toolchain.compile([tmp_path / "main.c", *also], tmp_path, [build.tree / "include"])
        # The self-tests call the public functions, which would keep an optimiser from cloning them.
        library = [path for path in build.objects if "self_test" not in path.name]
        objects = {path.name: path for path in [*library, *own]}.values()
        return toolchain.link(objects, tmp_path / "firmware.elf", tmp_path / "chip.ld", ["main"])

    return with_main


@pytest.mark.parametrize(
    "layout",
    [
        {"flash": 0},
        {"in_ram": ".text.og_scalar_mul_body .text.og_declassify"},
        {"flash": 0x6000_0000, "ram": 0, "in_ram": ".text.og_fe_*"},
        {"flash": 0x3F00_0000, "ram": 0x3F10_8000},
        {"flash": 0x3EFF_F000},
        {"flash": 0x9000_0000, "ram": 0xC000_0000},
    ],
    ids=["flash at 0", "veneers", "RAM at 0", "on the usual stack", "across its start", "high"],
)
def test_a_sound_image_passes_wherever_its_code_is(arm_build, link, layout):
    build = arm_build(compiler="gcc")
    report = check_image(link(build, build.toolchain, **layout))
    assert report.findings == []
    assert {function.name for function in report.functions} - {"og_wipe"} == CALLED
    assert not any("og_declassify" in place.function for place in report.declassifications)


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.slow)])
def test_link_time_optimisation_hides_no_function_of_the_portable_tree(arm_build, link, compiler):
    build = arm_build("portable", compiler="gcc")
    toolchain = toolchain_or_skip(compiler, level="s", lto=True)
    # Compile the bodies with LTO too. The optimiser is then tempted to specialise them for
    # main's constant arguments.
    sources = [
        build.tree / "src" / name for name in ("og_wrappers.c", "og_ristretto255.c", "og_scalar.c")
    ]
    report = check_image(link(build, toolchain, sources))
    assert report.findings == []
    assert {function.name for function in report.functions} - {"og_wipe"} == CALLED


def test_a_copy_that_the_optimiser_made_does_not_pass(arm_build, link, tmp_path):
    build = arm_build("portable", compiler="gcc")
    for name in ("og_wrappers.c", "og_bodies.h", "og_bytes.h", "og_wipe_depths.h"):
        text = (build.tree / "src" / name).read_text()
        (tmp_path / name).write_text(re.sub(r", noclone|  KEEP_SIGNATURE.*", "", text))
    toolchain = toolchain_or_skip("gcc", level="s", lto=True)
    found = check_image(link(build, toolchain, [tmp_path / "og_wrappers.c"])).findings
    assert {(finding.check, finding.entry) for finding in found} == {
        ("coverage", name) for name in CALLED
    }


def test_arm_code_is_refused(tmp_path):
    toolchain = toolchain_or_skip("gcc", cpu="cortex-a7", flags=["-marm"])
    (tmp_path / "arm.c").write_text("void og_scalar_mul(void) {}")
    with pytest.raises(UsageError, match="not Thumb"):
        check_image(toolchain.build([tmp_path / "arm.c"], tmp_path / "arm.elf"))
