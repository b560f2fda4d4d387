"""What the hook of -DOG_YIELD sees and leaves behind, and that without it there is no code."""

import re
import shutil

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.cores import CORES
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import host_compiler, run_tool, tree_sources
from support.builds import toolchain_or_skip
from support.yielding import HOOK, WITH_HOOK

STRICT = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror")
X25519 = {"only": ["x25519"]}

# It saves every register far below the wiped depth, as a deep hook or an RTOS would.
HOARDER = """
    .syntax unified
    .thumb
    .global NAME
    .type NAME, %function
NAME:
    sub sp, #508
    sub sp, #508
    push {r0-r7}
    mov r0, r8
    mov r1, r9
    mov r2, r10
    mov r3, r11
    push {r0-r3}
    mov r0, r12
    mrs r1, APSR
    push {r0, r1}
#ifdef __ARM_FP
    vpush {d0-d15}
    add sp, #128
#endif
    add sp, #56
    add sp, #508
    add sp, #508
    mvns r3, r3
    bx lr
""".replace("NAME", HOOK)


@pytest.fixture
def hoarding_machine(arm_build, tmp_path):
    def provide(target, core, flags=(), **settings):
        flags = (*WITH_HOOK, *STRICT, *flags)
        build = arm_build(target, core=CORES[core], flags=flags, **X25519, **settings)
        (tmp_path / "hook.S").write_text(HOARDER)
        objects = [*build.objects, *build.toolchain.compile([tmp_path / "hook.S"], tmp_path)]
        return Machine(build.toolchain.link(objects, tmp_path / "a.elf"), core=CORES[core])

    return provide


def x25519_base(machine, scalar, **registers):
    machine.free_all()
    return machine.call("og_x25519_base", machine.alloc(32), machine.alloc(scalar), **registers)


@pytest.mark.parametrize(
    ("target", "core", "compiler"),
    [
        ("cortex-m4f", "cortex-m4f", "gcc"),
        pytest.param("cortex-m4", "cortex-m4", "clang", marks=pytest.mark.slow),
        pytest.param("cortex-m0", "cortex-m0plus", "gcc", marks=pytest.mark.slow),
        pytest.param("cortex-m0", "cortex-m0plus", "clang", marks=pytest.mark.slow),
    ],
)
def test_a_deep_hook_leaves_nothing_that_depends_on_a_key(hoarding_machine, target, core, compiler):
    machine = hoarding_machine(target, core, compiler=compiler)
    untouched = machine.call("og_wipe", 0, 0).dead_stack
    first, second = (x25519_base(machine, bytes([byte]) * 32) for byte in (0x5A, 0xC3))
    assert not first.clobbered
    assert first.dead_stack[:-1100] != untouched[:-1100]  # the hook did run
    assert first.dead_stack == second.dead_stack


@pytest.mark.parametrize(
    ("target", "core", "flags", "choices"),
    [
        ("cortex-m4", "cortex-m4", (), {"reserve": "r9"}),
        pytest.param("cortex-m0", "cortex-m0plus", (), {"reserve": "r9"}, marks=pytest.mark.slow),
        pytest.param(
            *("cortex-m4", "cortex-m4", ("-ffixed-r9", "-DOG_YIELD_KEEPS_R9=1"), {}),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_hook_finds_the_platform_s_r9(hoarding_machine, target, core, flags, choices):
    machine, r9 = hoarding_machine(target, core, flags, **choices), 0x600D_F00D
    result = x25519_base(machine, bytes(32), registers={"r9": r9})
    assert not result.clobbered
    assert r9.to_bytes(4, "little") in result.dead_stack[:-1100]


def test_pic_must_say_whether_it_needs_r9(tree, tmp_path):
    source = [tree(**X25519) / "src/og_yield.c"]
    toolchain = toolchain_or_skip("gcc", flags=WITH_HOOK)
    with pytest.raises(UsageError, match="define OG_YIELD_KEEPS_R9"):
        toolchain.compile(source, tmp_path, flags=["-fPIC"])
    for flags in (["-fPIC", "-DOG_YIELD_KEEPS_R9=0"], ["-fPIE"]):
        assert toolchain.compile(source, tmp_path, flags=flags)


def test_a_hook_works_on_other_processors(tree, tmp_path):
    portable = tree("portable", **X25519)
    (tmp_path / "main.c").write_text(f"""
        #include <stdio.h>
        #include "opaquegen/x25519.h"
        static int calls;
        void {HOOK}(void) {{ calls++; }}
        static uint8_t a[32], b[32];
        int main(void) {{ og_x25519_base(a, b); printf("%d", calls); }}
    """)
    sources = [tmp_path / "main.c", *tree_sources(portable)]
    command = [*host_compiler(), *STRICT, *WITH_HOOK, f"-I{portable / 'include'}", *sources]
    run_tool([*command, "-o", tmp_path / "main"], "build")
    assert int(run_tool([tmp_path / "main"], "run")) > 255 // 4


@pytest.mark.slow
@pytest.mark.parametrize(("target", "profile"), [("cortex-m4", "fast"), ("portable", "small")])
def test_without_the_define_the_objects_are_those_of_a_tree_with_no_yield_points(
    arm_build, tmp_path, target, profile
):
    build = arm_build(target, profile, compiler="gcc")
    bare = shutil.copytree(build.tree, tmp_path / "bare")
    (bare / "src/og_yield.h").write_text("")
    edited = []
    for path in set(bare.glob("src/*.c")) - {bare / "src/og_yield.c"}:
        text = re.sub(r"(?m)^ *OG_YIELD_\w+\(.*\);.*$", "", path.read_text())
        if (text := text.replace("OG_YIELD_AFTER", "")) != path.read_text():
            path.write_text(text)
            edited.append(path)
    assert len(edited) > 10
    for ours in build.toolchain.compile(edited, tmp_path, [bare / "include"]):
        assert ours.read_bytes() == (build.elf.parent / ours.name).read_bytes(), ours.name
