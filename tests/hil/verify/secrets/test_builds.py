"""Every public function keeps its secrets, under each compiler and setting.

`pytest --exhaustive` runs every combination. Otherwise a sample runs, in which each setting appears
at least once. The default build is left to the test of `opaquegen verify`.
"""

import itertools
import re

import pytest

from opaquegen.codegen import Options, wipe_depths
from opaquegen.codegen.options import PROFILES
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.hil.image import Image
from opaquegen.hil.toolchain import public_functions
from opaquegen.hil.verify.secrets import check_image
from opaquegen.hil.verify.secrets.scenarios import FUNCTIONS, WITHOUT_SECRETS
from support.tools import ROOT
from tools.stack_frames import Frames

TREES = ["cortex-m4 fast", "cortex-m4 small", "cortex-m4f fast", "cortex-m4f small"]
EXTRAS = {
    "plain": {},
    "frame-pointer": {"flags": ("-fno-omit-frame-pointer",)},
    "lto": {"lto": True},
    "hard-float": {"fpu": True},
}
SAMPLE = [
    "cortex-m4 small gcc s plain",
    "cortex-m4 fast gcc 3 hard-float",
    "cortex-m4 fast gcc 0 plain",
    "cortex-m4f fast clang g frame-pointer",
    "cortex-m4 small clang 2 lto",
    "cortex-m0 fast gcc 2 plain",
    "cortex-m0 small clang s lto",
    "portable fast gcc 2 plain",
]
ARMV6M_TREES = ["cortex-m0 fast", "cortex-m0 small"]
SOFT_FLOAT_EXTRAS = [name for name in EXTRAS if name != "hard-float"]
WHOLE = [
    *map(" ".join, itertools.product(ARMV6M_TREES, ["gcc", "clang"], "0gs23", SOFT_FLOAT_EXTRAS)),
    *map(" ".join, itertools.product(TREES, ["gcc", "clang"], "0gs23", EXTRAS)),
    *map(" ".join, itertools.product(TREES, ["zig"], "0s2", ["plain"])),
    *map(
        " ".join,
        itertools.product(["portable"], ["fast", "small"], ["gcc", "clang"], "s23", ["plain"]),
    ),
]


def pytest_generate_tests(metafunc):
    if "settings" in metafunc.fixturenames:
        first, *others = WHOLE if metafunc.config.option.exhaustive else SAMPLE
        slow = [pytest.param(settings, marks=pytest.mark.slow) for settings in others]
        metafunc.parametrize("settings", [first, *slow])


def test_no_secret_affects_timing_or_outlives_a_call(arm_build, settings):
    target, profile, compiler, level, extra = settings.split()
    build = arm_build(target, profile, compiler=compiler, level=level, **EXTRAS[extra])
    report = check_image(build.elf)
    assert report.findings == []
    followed = {function.name for function in report.functions}
    assert followed == set(public_functions(build.tree)) - WITHOUT_SECRETS
    assert f"all their inputs are public: {', '.join(sorted(WITHOUT_SECRETS))}." in str(
        report.notes
    )
    frames = Frames(Image(build.elf))
    assert [f.name for f in report.functions if f.stack_used > frames.depth(f.name)] == []
    assert {place.what for place in report.declassifications} == {
        "verdict",
        "Argon2id block choice",
        "ML-KEM public seed",
    }


@pytest.mark.quick
@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("target", TARGETS)
def test_every_function_has_measured_depths(target, profile):
    table = wipe_depths.depths(Options(target, profile).recipe, FUNCTIONS - {"og_wipe"})
    assert [name for name, row in table.items() if set(row) == {wipe_depths.UNMEASURED_DEPTH}] == []


def test_the_security_page_lists_every_declassification(tree):
    sources = sorted((tree() / "src").glob("*.[ch]"))
    call = re.compile(r"og_declassify\((?!uint32_t )")  # and not its declaration
    marks = [path.name for path in sources for _ in call.findall(path.read_text())]
    page = (ROOT / "docs" / "security.md").read_text()
    assert sorted(re.findall(r"^\| `(\w+\.[ch])` \|", page, re.M)) == marks


def test_files_that_are_no_linked_image_are_refused(arm_build, tmp_path):
    build = arm_build(compiler="gcc")
    (tmp_path / "cut.elf").write_bytes(build.elf.read_bytes()[:3000])
    (tmp_path / "firmware.bin").write_bytes(bytes(100))
    stripped = build.toolchain.link(build.objects, tmp_path / "stripped.elf", flags=["-s"])
    for path, advice in {
        tmp_path / "missing.elf": "cannot read",
        tmp_path: "cannot read",
        tmp_path / "cut.elf": "not a whole ELF",
        tmp_path / "firmware.bin": "not a whole ELF",
        build.objects[0]: "object file",
        stripped: "stripped",
    }.items():
        with pytest.raises(UsageError, match=advice):
            check_image(path)
