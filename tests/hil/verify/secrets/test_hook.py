"""`verify` checks builds with -DOG_YIELD, and finds what can go wrong in them."""

import shutil

import pytest

from opaquegen.hil.verify.secrets import check_image
from support.yielding import HOOK, WITH_HOOK

X25519 = {"only": ["x25519"]}
# The hook feeds a watchdog whose register is outside the image, so running it would fail.
APPLICATION = f"""
#include "opaquegen/x25519.h"
uint8_t a[32], b[32];
void {HOOK}(void) {{ *(volatile uint32_t *)0x40003000 = 0xaaaa; }}
int main(void) {{ og_x25519_base(a, b); return 0; }}
"""
SAMPLE = ["cortex-m4f fast gcc 2", "cortex-m4 small gcc s"]
WHOLE = [
    f"{target} {profile} {compiler} {level}"
    for target in ("cortex-m4", "cortex-m4f", "cortex-m0", "portable")
    for profile in ("fast", "small")
    for compiler in ("gcc", "clang")
    for level in ("s23" if target == "portable" else "0gs23")
]


def pytest_generate_tests(metafunc):
    if "settings" in metafunc.fixturenames:
        metafunc.parametrize("settings", WHOLE if metafunc.config.option.exhaustive else SAMPLE)


@pytest.fixture
def users_image(arm_build, tmp_path):
    """Links APPLICATION with a tree, after an edit (file, old, new) if one is given."""

    def link(edit=None, flags=(), **settings):
        build = arm_build(flags=(*WITH_HOOK, *flags), **X25519, **settings)
        source = shutil.copytree(build.tree / "src", tmp_path / "src")
        changed = [source / "main.c"]
        changed[0].write_text(APPLICATION)
        if edit:
            name, old, new = edit
            text = (source / name).read_text()
            assert old in text
            (source / name).write_text(text.replace(old, new))
            changed.append(source / name)
        compiled = build.toolchain.compile(changed, tmp_path, [build.tree / "include"])
        objects = {path.name: path for path in [*build.objects, *compiled]}.values()
        return build.toolchain.link(objects, tmp_path / "firmware.elf", keep=["main"])

    return link


@pytest.mark.slow
def test_every_function_keeps_its_secrets_and_its_margin(arm_build, settings):
    target, profile, compiler, level = settings.split()
    build = arm_build(target, profile, compiler=compiler, level=level, flags=WITH_HOOK)
    report = check_image(build.elf)
    assert report.findings == []
    if report.wiping_checked:
        assert [kind.covered for kind in report.interruptions] == [True, True]


@pytest.mark.slow
def test_verify_takes_the_define_through_cflags(opaquegen, tree, users_image):
    run = opaquegen(
        "verify", tree(**X25519), f"--cflags={WITH_HOOK[0]}", "--elf", users_image(), "--json"
    )
    assert (run.status, run.json["ok"]) == (0, True)
    assert run.out.count("The hook itself was not run") == 2  # of the tree, and of the image


@pytest.mark.parametrize(
    "settings_of_the_image",
    [
        {},
        pytest.param({"compiler": "gcc", "lto": True, "fpu": True}, marks=pytest.mark.slow),
        pytest.param({"compiler": "clang", "lto": True}, marks=pytest.mark.slow),
        pytest.param({"compiler": "gcc", "level": "0", "flags": ("-g",)}, marks=pytest.mark.slow),
        pytest.param({"target": "cortex-m0"}, marks=pytest.mark.slow),
        pytest.param({"target": "portable"}, marks=pytest.mark.slow),
    ],
)
def test_a_user_s_hook_is_not_run(users_image, settings_of_the_image):
    report = check_image(users_image(**settings_of_the_image))
    assert report.findings == []
    assert any("The hook itself was not run" in note for note in report.notes)


def test_a_hook_call_that_depends_on_a_secret_is_found(users_image):
    edit = "og_ladder.c", "OG_YIELD_EVERY(steps - 1,", "OG_YIELD_EVERY(swaps,"
    found = check_image(users_image(edit)).findings
    assert {(finding.check, finding.function) for finding in found} == {("timing", "og_ladder_run")}


def test_a_register_that_is_not_cleared_is_found(users_image):
    edit = "og_yield.c", "movs r4, #0; movs r5, #0; movs r6, #0; movs r7, #0", ""
    [finding] = check_image(users_image(edit)).findings
    assert (finding.check, finding.function) == ("wiping", "og_yield_point")
    assert "the hook is called with secrets in r" in finding.message
