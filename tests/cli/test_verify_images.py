"""`opaquegen verify --elf`: a verdict names what it covers, and nothing narrows that silently."""

import os
import shutil
import subprocess

import pytest

from opaquegen.codegen import Options
from opaquegen.codegen.render import render_template
from opaquegen.codegen.targets import TARGETS
from opaquegen.hil.cores import CORES, core_of
from opaquegen.hil.toolchain import tree_sources
from opaquegen.hil.verify.objects import assembly_objects
from opaquegen.hil.verify.same_tree import compare
from opaquegen.hil.verify.secrets.attributes import read_attributes
from opaquegen.hil.verify.secrets.library import Library
from opaquegen.hil.verify.secrets.margin import interruptions
from opaquegen.hil.verify.secrets.report import FunctionReport
from support.builds import toolchain_or_skip
from support.mutants import assembly_files, edited, write_files
from support.released import unpack

PART = {"only": ["x25519"]}
MAIN = """
#include "opaquegen/x25519.h"
uint8_t a[32], b[32], c[32];
int main(void) { og_x25519_base(a, b); return og_x25519(a, b, c); }
"""
LOOK_ALIKES = """
void wipe_after_login(void) {}
void wipe_after_x25519(void) {}
void og_tree_of_menus(void) {}
int og_scalar_mul;
"""
LOOK_ALIKE_NAMES = ["wipe_after_login", "wipe_after_x25519", "og_tree_of_menus", "og_scalar_mul"]


@pytest.fixture
def link(built_once, tmp_path):
    """Builds MAIN with a tree, as a user would: only what `main` and `keep` reach is linked."""

    def build(folder, code="", keep=(), link_flags=(), compiler="gcc", **settings):
        toolchain = toolchain_or_skip(compiler, level="s", **settings)
        key = f"user-{folder.name}-{compiler}-{toolchain.core.mcpu}-{toolchain.core.hard_float}"
        key += f"-{toolchain.lto}{''.join(toolchain.flags)}"
        sources = [path for path in tree_sources(folder) if path.suffix == ".S"]
        in_c = [path for path in tree_sources(folder) if path.suffix == ".c"]
        includes = [folder / "include", folder / "src"]
        library = built_once(key, lambda to: toolchain.compile(in_c, to, includes))
        (tmp_path / "main.c").write_text(MAIN + code)
        objects = toolchain.compile([tmp_path / "main.c", *sources], tmp_path / "objects", includes)
        objects += sorted(library.glob("*.o"))
        elf = tmp_path / "firmware.elf"
        return toolchain.link(objects, elf, keep=["main", *keep], flags=link_flags)

    return build


@pytest.fixture
def small(tree):
    return lambda target="cortex-m4", **choices: tree(target, "small", **PART, **choices)


@pytest.fixture
def released(built_once):
    return lambda name: built_once(f"released-{name}", lambda to: unpack(name, to)) / name


def objcopy(elf, *options):
    subprocess.run(["arm-none-eabi-objcopy", *options, elf], check=True)
    return elf


def checks(done):
    return {finding["check"] for finding in done.json["secrets"]["findings"]}


@pytest.mark.parametrize("target", ["cortex-m4", "portable"])
def test_no_name_in_the_application_excuses_a_tree_without_wiping(opaquegen, link, small, target):
    elf = link(small(target, wipe=False), LOOK_ALIKES, LOOK_ALIKE_NAMES)
    done = opaquegen("verify", "--elf", objcopy(elf, "--discard-all"))
    assert (done.status, "generated with --no-wipe" in done.out) == (1, True)
    # Without its mark, it is like an image of the first release.
    done = opaquegen("verify", "--elf", objcopy(elf, "-w", "-N", "og_tree_0*"), "--json")
    assert (done.status, "wiping" in checks(done)) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "settings"),
    [
        ("cortex-m4", {}),
        ("portable", {}),
        ("cortex-m4", {"lto": True}),
        ("cortex-m4", {"lto": True, "compiler": "clang"}),
        ("cortex-m4", {"compiler": "zig"}),
    ],
)
def test_the_mark_survives_and_a_sound_image_passes(opaquegen, link, small, target, settings):
    elf = link(small(target), LOOK_ALIKES, LOOK_ALIKE_NAMES, **settings)
    done = opaquegen("verify", "--elf", objcopy(elf, "--discard-all"), "--json")
    assert done.status == 0, done.out
    assert done.json["secrets"]["wiping_checked"] == (target != "portable")
    assert f"__{target.replace('-', '_')}__small__".encode() in elf.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cortex-m4-small", "portable-fast"])
def test_an_image_of_the_first_release_is_judged_by_its_kind(opaquegen, link, released, name):
    elf = link(released(name), "void wipe_after_login(void) {}", ["wipe_after_login"])
    done = opaquegen("verify", "--elf", objcopy(elf, "--discard-all"), "--json")
    assert (done.status, done.json["secrets"]["wiping_checked"]) == (0, "portable" not in name)


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("cortex-m4", "-N og_x25519"),
        ("cortex-m4", "-N og_x25519 -N og_x25519_body"),
        ("cortex-m4", "-K og_x25519 -S"),
        ("cortex-m4", "-N og_wipe_and_return"),
        ("cortex-m4", "--redefine-sym og_x25519=og_dh"),
        ("portable", "-x -N og_x25519"),
        ("portable", "-N og_x25519 -N og_x25519_body"),
        ("portable", "--redefine-sym og_x25519=dh"),
        ("portable", "--redefine-sym og_x25519=og_dh"),
    ],
)
def test_a_function_that_lost_its_name_is_not_passed_over(opaquegen, link, small, target, options):
    done = opaquegen("verify", "--elf", objcopy(link(small(target)), *options.split()), "--json")
    assert (done.status, "coverage" in checks(done)) == (1, True)


def test_a_call_that_goes_round_the_wipe_is_found(opaquegen, link, small):
    code = '#include "og_bodies.h"\nint hasty(void) { return 1 + og_x25519_body(a, b, c); }'
    done = opaquegen("verify", "--elf", link(small(), code, ["hasty"]))
    assert (done.status, "coverage: hasty" in done.out) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize(("extra", "found"), [("", set()), ("if (k[0]) a[1]++;", {"timing"})])
def test_a_wrapper_is_checked_as_well(opaquegen, link, small, extra, found):
    code = f"""
        void __real_og_x25519_base(uint8_t *, const uint8_t *);
        volatile int calls;
        void __wrap_og_x25519_base(uint8_t *out, const uint8_t *k) {{
            {extra} __real_og_x25519_base(out, k); calls++;
        }}
    """
    elf = link(small(), code, link_flags=["-Wl,--wrap=og_x25519_base"])
    done = opaquegen("verify", "--elf", elf, "--json")
    assert checks(done) == found
    names = {function["name"] for function in done.json["secrets"]["functions"]}
    assert {"__wrap_og_x25519_base", "og_x25519_base"} <= names


def test_objects_of_two_trees_are_found(opaquegen, link, small):
    stale = f'#include "{small(wipe=False)}/src/og_bodies.h"'
    done = opaquegen("verify", "--elf", link(small(), stale))
    assert (done.status, "mixes objects of different trees" in done.out) == (1, True)


@pytest.mark.slow
def test_a_tree_and_its_image_are_both_checked(opaquegen, link, small):
    done = opaquegen(
        "verify", small(), "--elf", link(small(), compiler="clang", fpu=True), "--json"
    )
    assert done.status == 0, done.out
    assert "og_fe_mul_regs" in done.json["image_matches_tree"]["identical"]

    done = opaquegen("verify", small(wipe=False), "--elf", link(small()), "--json")
    reports = [done.json[key]["ok"] for key in ("tree_secrets", "secrets", "image_matches_tree")]
    assert (done.status, reports) == (1, [False, True, False])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("symbol", "old", "new"),
    [("og_fe_sub_regs", "sbcs", "subs"), ("og_fe_add", "og_fe_add_regs", "og_fe_sub_regs")],
)
def test_an_image_with_other_assembly_is_reported(
    opaquegen, link, small, tmp_path, symbol, old, new
):
    other = shutil.copytree(small(), tmp_path / small().name)
    write_files(other, edited(assembly_files(other), symbol, old, new))
    done = opaquegen("verify", small(), "--elf", link(other))
    assert done.status == 1
    assert f"The image is not shown to be of this tree: its {symbol} is not the one in" in done.out


@pytest.mark.slow
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m0"])
def test_assembly_that_lost_its_name_is_not_taken_for_unused(link, small, tmp_path, target):
    folder, core = small(target), core_of(Options(target))
    own = Library(toolchain_or_skip("gcc", core=core).build_tree(folder, tmp_path / "own"))
    objects, elf = assembly_objects(folder, tmp_path / "own"), link(folder, core=core)
    assert compare(Library(objcopy(elf, "-x")), own, objects, core).ok
    [difference] = compare(Library(objcopy(elf, "-N", "og_fe_mul")), own, objects, core).differences
    assert "need og_fe_mul, which it has no symbol for" in difference


@pytest.mark.slow
def test_images_of_the_first_release_are_compared_without_a_mark(link, released, tmp_path):
    toolchain, folder = toolchain_or_skip("gcc"), released("cortex-m4-small")
    own = Library(toolchain.build_tree(folder, tmp_path / "own"))
    objects = assembly_objects(folder, tmp_path / "own")
    verdicts = {
        name: compare(Library(link(released(name))), own, objects, toolchain.core).ok
        for name in ("cortex-m4-small", "cortex-m4-fast", "portable-fast")
    }
    assert verdicts == {"cortex-m4-small": True, "cortex-m4-fast": False, "portable-fast": False}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cpu", "flags", "core", "remark"),
    [
        ("cortex-m4", [], "cortex-m4", "does not hold for a cortex-m7: for that, pass --core"),
        ("cortex-m7", ["-mfloat-abi=softfp"], "cortex-m7", "no timing model of the Cortex-M7"),
        ("cortex-m33", [], "cortex-m33", "no timing model of the Cortex-M33"),
    ],
)
def test_the_verdict_names_its_core(opaquegen, link, small, cpu, flags, core, remark):
    done = opaquegen("verify", "--elf", link(small(), cpu=cpu, flags=flags))
    assert (done.status, remark in done.out) == (0, True)
    assert f"PASSED. This verdict is for the image on a {core}." in done.out


@pytest.mark.parametrize("cpu", [*dict.fromkeys(core.mcpu for core in CORES.values())])
def test_the_cpu_line_of_startup_code_is_understood(tmp_path, cpu):
    toolchain_or_skip("gcc")
    startup = tmp_path / "startup.o"
    subprocess.run(["arm-none-eabi-as", "-o", startup], input=f".cpu {cpu}\n".encode(), check=True)
    assert [core.mcpu for core in read_attributes(startup).cores] == [cpu]


def test_the_core_can_be_named(opaquegen, link, small):
    elf = link(small())
    done = opaquegen("verify", "--elf", elf, "--core", "Cortex-M7")
    assert (done.status, "no timing model of the Cortex-M7" in done.out) == (0, True)
    done = opaquegen("verify", "--elf", elf, "--core", "cortex-m0plus")
    assert (done.status, "is not in ARMv6-M" in done.out) == (1, True)
    done = opaquegen("verify", "--elf", elf, "--core", "cortex-m44")
    assert (done.status, "'cortex-m44' is not supported" in done.err) == (2, True)


def test_a_cortex_m55_is_named_as_unsupported(opaquegen, link, small):
    done = opaquegen("verify", "--elf", link(small(), cpu="cortex-m55"))
    assert (done.status, "cortex-m55, which is not supported" in done.err) == (2, True)


@pytest.mark.slow
def test_damaged_attributes_count_as_none(opaquegen, link, small, tmp_path):
    (tmp_path / "endless").write_bytes(b"A\0\0\0\0aeabi\0\1\0\0\0\0")
    elf = objcopy(link(small()), "--remove-section", ".ARM.attributes")
    done = opaquegen("verify", "--elf", objcopy(elf, "--add-section", ".ARM.attributes=endless"))
    assert (done.status, "has no build attributes, so it was checked for" in done.out) == (0, True)


@pytest.mark.quick
def test_a_pipe_is_refused(opaquegen):
    os.mkfifo("pipe")
    done = opaquegen("verify", "--elf", "pipe")
    assert (done.status, "not a regular file" in done.err) == (2, True)


@pytest.mark.slow
def test_a_tree_is_built_and_run_for_the_core_that_is_named(opaquegen, small):
    done = opaquegen("verify", small("portable"), "--core", "cortex-m0plus", "--json")
    assert done.status == 0, done.out
    assert done.json["secrets"]["core"] == done.json["tested"]["core"] == "cortex-m0plus"


def test_c_with_no_attributes_needs_its_core_named(opaquegen, link, small):
    elf = objcopy(link(small("portable")), "--remove-section", ".ARM.attributes")
    done = opaquegen("verify", "--elf", elf)
    assert (done.status, "Name that with --core" in done.err) == (2, True)
    assert opaquegen("verify", "--elf", elf, "--core", "cortex-m4").status == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cpu", "core", "culprit"),
    [
        ("cortex-m3", "cortex-m3", "long multiplication"),
        ("cortex-m0", "cortex-m0plus", "timing: __aeabi_lmul|timing: __muldi3"),
        ("cortex-m23", "cortex-m23", "timing: __aeabi_lmul|timing: __muldi3"),
    ],
)
def test_a_core_s_own_leaks_are_found(opaquegen, link, released, cpu, core, culprit):
    done = opaquegen("verify", "--elf", link(released("portable-fast"), core=CORES[cpu]))
    assert done.status == 1
    assert any(text in done.out for text in culprit.split("|"))
    assert f"FAILED. This verdict is for the image on a {core}." in done.out


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [
        ["-fPIE"],
        ["-fPIC", "-msingle-pic-base", "-mno-pic-data-is-text-relative"],
        ["-fPIC", "-msingle-pic-base", "-mpic-register=r10", "-mno-pic-data-is-text-relative"],
    ],
    ids=["PIE", "r9", "r10"],
)
def test_position_independent_code_is_followed(opaquegen, link, released, flags):
    """The first release's C finds its constants through the global offset table."""
    done = opaquegen(
        "verify", "--elf", objcopy(link(released("cortex-m4-small"), flags=flags), "-x")
    )
    assert done.status == 0, done.out


@pytest.mark.slow
def test_a_reserved_register_is_checked(opaquegen, link, small):
    fixed = {"flags": ["-ffixed-r9"]}
    done = opaquegen("verify", "--elf", link(small(), **fixed), "--reserve", "r9")
    assert (done.status, "register: og_fe_mul_regs" in done.out) == (1, True)
    done = opaquegen("verify", "--elf", link(small(reserve="r9"), **fixed), "--json")
    assert (done.status, done.json["secrets"]["reserved"]) == (0, "r9")
    done = opaquegen("verify", "--elf", "firmware.elf", "--reserve", "r09")
    assert (done.status, "unknown register" in done.err) == (2, True)


@pytest.mark.slow
def test_a_write_to_it_is_found_on_a_path_that_no_check_takes(opaquegen, link, small):
    code = """
        void __real_og_x25519_base(uint8_t *, const uint8_t *);
        void __wrap_og_x25519_base(uint8_t *out, const uint8_t *k) {
            if (!out) __asm__ volatile("ldr r0, [r9], #4; nop; nop; nop; nop" : : : "r0");
            __real_og_x25519_base(out, k);
        }
    """
    wrap = ["-Wl,--wrap=og_x25519_base"]
    elf = link(small(reserve="r9"), code, link_flags=wrap, flags=["-ffixed-r9"])
    done = opaquegen("verify", "--elf", elf, "--json")
    assert checks(done) == {"register"}


@pytest.mark.slow
def test_a_tree_is_checked_for_a_reserved_register(opaquegen, small):
    assert opaquegen("verify", small(), "--reserve", "r9").status == 1
    done = opaquegen("verify", small(reserve="r9"))
    assert (done.status, "writes to r9" in done.out) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "covered"),
    [
        ({}, {36: True, 80: True}),
        ({"fpu": True}, {108: True, 208: True}),
    ],
)
def test_the_verdict_says_which_interrupts_the_margin_covers(
    opaquegen, link, small, settings, covered
):
    done = opaquegen("verify", "--elf", link(small(), **settings), "--json")
    kinds = done.json["secrets"]["interruptions"]
    assert {kind["stack_bytes"]: kind["covered"] for kind in kinds} == covered


@pytest.mark.quick
def test_the_function_with_the_least_to_spare_decides_that():
    functions = [FunctionReport("og_f", 1, 1, 500, 900), FunctionReport("og_g", 1, 1, 100, 144)]
    kinds, [note] = interruptions([*functions, FunctionReport("og_wipe")], has_fpu=False)
    assert [kind.covered for kind in kinds] == [True, False]
    assert "raise OG_WIPE_MARGIN by 48; -DOG_WIPE_MARGIN=80" in note
    _, [note] = interruptions(functions, has_fpu=False, is_portable=True)
    assert note.endswith("raise OG_WIPE_MARGIN by 48.")


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("fpu", "saved"), [(False, "80"), (True, "208")])
def test_the_default_margin_covers_a_context_switch(target, fpu, saved):
    margin = render_template(f"{TARGETS[target].home}/wipe_margin.h")
    flags = toolchain_or_skip("gcc", fpu=fpu).core.compiler_flags("gcc")
    command = ["arm-none-eabi-gcc", *flags, "-E", "-P", "-"]
    done = subprocess.run(
        command, input=f"{margin}\nOG_WIPE_MARGIN", capture_output=True, text=True
    )
    assert done.stdout.split() == [saved]
