"""The checks can fail: each fault is linked into a sound tree, and must be found and named."""

import pytest

from opaquegen.hil.verify.secrets import check_image

BODY = "og_scalar_reduce_body"
FINISH = "og_opaque_server_login_finish"
PRELUDE = """
#include "og_bodies.h"
#include "og_secret.h"
volatile uint8_t table[256];
"""


@pytest.fixture
def findings(arm_build, tmp_path):
    """Links the functions in `keep`, with one of them replaced or a source file edited."""

    def check(keep, replace=None, code="", edit=None, flags=(), fpu=False):
        build = arm_build("cortex-m4f" if fpu else "cortex-m4", compiler="gcc")
        sources = [tmp_path / "planted.c"]
        sources[0].write_text(PRELUDE + code.replace("REPLACEMENT", f"__wrap_{replace}"))
        if edit:
            name, old, new = edit
            text = (build.tree / "src" / name).read_text()
            assert old in text
            sources.append(tmp_path / name)
            sources[-1].write_text(text.replace(old, new))
        includes = [build.tree / "include", build.tree / "src"]
        changed = build.toolchain.compile(sources, tmp_path, includes, flags)
        objects = {path.name: path for path in [*build.objects, *changed]}.values()
        wrap = [f"-Wl,--wrap={replace}"] if replace else []
        elf = build.toolchain.link(objects, tmp_path / "planted.elf", keep=keep, flags=wrap)
        return check_image(elf).findings

    return check


def in_a_body(statements):
    code = f"""
        __attribute__((noipa)) void planted(uint8_t *out, const uint8_t *in) {{ {statements} }}
        void REPLACEMENT(uint8_t *out, const uint8_t *in) {{ planted(out, in); }}
    """
    return {"keep": ["og_scalar_reduce"], "replace": BODY, "code": code}


def summary(found):
    return {(finding.check, finding.function, finding.entry) for finding in found}


@pytest.mark.parametrize(
    ("statements", "what"),
    [
        ("if (in[3] & 1) { table[0] = table[1]; table[2] = 1; }", "a branch"),
        ("for (int i = 0; i < in[63]; i++) table[0] = 1;", "a branch"),
        ("out[0] = table[in[0]];", "an address"),
        ("table[in[0]] = 0;", "an address"),
        ("out[0] = in[0] / (table[0] + 1);", "a division"),
        ("if (og_declassify(in[0] & 1)) out[0] = table[in[1]];", "an address"),
        ("if (!og_declassify(in[0] & 1)) out[0] = table[in[1]];", "an address"),
    ],
)
def test_a_timing_leak(findings, statements, what):
    found = findings(**in_a_body(statements))
    assert summary(found) == {("timing", "planted", "og_scalar_reduce")}
    assert found[0].message.startswith(f"{what} depends on a secret")


def test_a_declassified_branch_is_no_leak(findings):
    assert findings(**in_a_body("if (og_declassify(in[3] & 1)) table[0] = 1;")) == []


def test_a_comparison_that_exits_early(findings):
    code = """
        #include "og_secret.h"
        #define og_equal compare
        __attribute__((noipa)) uint32_t compare(const uint8_t *a, const uint8_t *b, size_t size) {
            while (size--) if (*a++ != *b++) return 0;
            return 1;
        }
    """
    edit = ("og_exchange.c", '#include "og_secret.h"', code)
    found = findings([FINISH, "og_opaque_server_login_start"], edit=edit)
    assert ("timing", "compare", FINISH) in summary(found)


def test_a_wipe_that_is_too_shallow(findings):
    name = "og_ristretto255_from_hash"
    found = findings([name], edit=("og_wipe.c", "", ""), flags=["-DOG_WIPE_MARGIN=-300"])
    assert summary(found) == {("stack", name, name), ("wiping", name, name)}


def test_the_advice_for_a_deep_frame_cures_it(findings):
    deep = in_a_body("volatile uint8_t frame[3000]; frame[0] = in[0];")
    [advice] = [finding.message for finding in findings(**deep) if finding.check == "stack"]
    margin = 80 + int(advice.split()[-1])
    assert findings(**deep, edit=("og_wipe.c", "", ""), flags=[f"-DOG_WIPE_MARGIN={margin}"]) == []


@pytest.mark.parametrize(
    ("spill", "clearing", "place"),
    [
        ("mov r12, %0", "mov     r12, r2", "r12"),
        ("uadd8 r12, %0, %0", "msr     APSR_nzcvqg, r2", "the flags GE"),
        ("vmov s5, %0", "vmov    d2, r2, r3", "s5"),
    ],
)
def test_an_uncleared_register(findings, spill, clearing, place):
    plant = in_a_body(f'__asm__ volatile("{spill}" : : "r"(in[0]) : "r12", "s5");')
    assert findings(**plant, fpu=True) == []
    found = findings(**plant, fpu=True, edit=("og_entries.S", clearing, ""))
    assert summary(found) == {("wiping", "og_scalar_reduce", "og_scalar_reduce")}
    assert found[0].message == f"secrets remain in {place}"


def test_a_secret_in_a_global(findings):
    [finding] = findings(**in_a_body("table[0] = in[0];"))
    assert "1 secret bytes remain in memory" in finding.message


def test_a_function_that_cannot_be_followed_does_not_pass(findings):
    found = findings(**in_a_body('__asm__ volatile("svc 0");'))
    assert summary(found) == {("coverage", "planted", "og_scalar_reduce")}


def test_a_finish_without_its_start_does_not_pass(findings):
    [finding] = findings([FINISH])
    assert (finding.check, finding.function) == ("coverage", FINISH)


def test_a_function_of_a_later_release_does_not_pass(findings):
    code = "void og_new_body(void) {} void og_new(void) {}"
    found = findings(["og_scalar_reduce", "og_new", "og_new_body"], code=code)
    assert summary(found) == {("coverage", "og_new", "og_new")}


def test_a_tree_without_wiping_fails(arm_build, tmp_path):
    build = arm_build(wipe=False)
    elf = build.toolchain.link(build.objects, tmp_path / "bare.elf", keep=["og_scalar_invert"])
    assert summary(check_image(elf).findings) == {("wiping", *["og_scalar_invert"] * 2)}
