"""A tree is a Zephyr module.

West and Kconfiglib, which Zephyr's build uses, are the real ones. Zephyr itself cannot be installed
from a package index, so `KERNEL_KCONFIG` and `KERNEL_CMAKE` stand in for what a module sees of it.
"""

import shutil
import subprocess
import sys

import kconfiglib
import pytest
import yaml

from opaquegen.hil.image import Image
from opaquegen.hil.verify.secrets import check_image
from support.builds import toolchain_or_skip
from support.firmware_builds import APPLICATION, cpu_flags, logs_in, run
from support.tools import needs

KERNEL_SYMBOLS = "CPU_CORTEX_M CPU_CORTEX_M4 CPU_CORTEX_M7 ARMV8_M_DSP FPU MULTITHREADING"
KERNEL_KCONFIG = "".join(f'config {name}\n\tbool "{name}"\n' for name in KERNEL_SYMBOLS.split())
KERNEL_KCONFIG += 'config FPU_SHARING\n\tbool "sharing"\n\tdepends on FPU && MULTITHREADING\n'
M4 = ["CPU_CORTEX_M=y", "CPU_CORTEX_M4=y", "MULTITHREADING=y"]

KERNEL_CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(kernel C ASM)
add_library(zephyr_interface INTERFACE)
target_compile_options(zephyr_interface INTERFACE {flags} -Os -Wall -Werror)
function(zephyr_include_directories)
    target_include_directories(zephyr_interface INTERFACE ${{ARGN}})
endfunction()
macro(zephyr_library_named name)
    set(library ${{name}})
    add_library(${{name}} STATIC)
    target_link_libraries(${{name}} PUBLIC zephyr_interface)
endmacro()
function(zephyr_library_sources)
    target_sources(${{library}} PRIVATE ${{ARGN}})
endfunction()
function(zephyr_library_compile_options)
    target_compile_options(${{library}} PRIVATE ${{ARGN}})
endfunction()
function(zephyr_library_compile_definitions)
    target_compile_definitions(${{library}} PRIVATE ${{ARGN}})
endfunction()
{settings}
add_subdirectory("{module}" module)
zephyr_library_named(app)
zephyr_library_sources({sources})
"""


def entry(tree, kind):
    """The path that the module's description gives for "cmake" or "kconfig"."""
    return tree / yaml.safe_load((tree / "zephyr/module.yml").read_text())["build"][kind]


def configure(tree, folder, *assignments):
    """The values that Kconfig gives to the symbols that are set."""
    (folder / "Kconfig").write_text(f'{KERNEL_KCONFIG}source "{entry(tree, "kconfig")}"\n')
    (folder / "prj.conf").write_text("".join(f"CONFIG_{line}\n" for line in assignments))
    kconfig = kconfiglib.Kconfig(str(folder / "Kconfig"), warn_to_stderr=False)
    kconfig.warn_assign_undef = True
    kconfig.load_config(str(folder / "prj.conf"))
    values = {s.name: s.str_value for s in kconfig.unique_defined_syms if s.str_value != "n"}
    assert kconfig.warnings == []
    assert [s.name for s in kconfig.syms.values() if not s.nodes and s.name.isupper()] in (
        [],
        ["MODULES"],  # Kconfiglib's own
    )
    return values


def build(tree, folder, target, values, sources):
    needs("cmake", "make", "arm-none-eabi-gcc")
    settings = "\n".join(f'set(CONFIG_{name} "{value}")' for name, value in values.items())
    (folder / "CMakeLists.txt").write_text(
        KERNEL_CMAKE.format(
            flags=cpu_flags(target), settings=settings, module=entry(tree, "cmake"), sources=sources
        )
    )
    cross = ["SYSTEM_NAME=Generic", "C_COMPILER=arm-none-eabi-gcc", "C_COMPILER_WORKS=1"]
    run("cmake", "-Werror=dev", "-S", folder, "-B", folder / "b", *(f"-DCMAKE_{x}" for x in cross))
    run("cmake", "--build", folder / "b")
    return sorted(folder.glob("b/**/lib*.a"))


@pytest.mark.parametrize(
    ("target", "machine", "offered"),
    [
        ("cortex-m4", M4, True),
        ("cortex-m4", ["CPU_CORTEX_M=y", "ARMV8_M_DSP=y"], True),
        ("cortex-m4", ["CPU_CORTEX_M=y"], False),
        ("cortex-m4f", M4, False),
        ("cortex-m4f", [*M4, "FPU=y"], True),
        ("cortex-m0", ["CPU_CORTEX_M=y"], True),
        ("cortex-m0", [], False),
        ("portable", [], True),
    ],
)
def test_kconfig_offers_a_tree_only_where_it_runs(tree, tmp_path, target, machine, offered):
    values = configure(tree(target), tmp_path, *machine, "OPAQUEGEN=y")
    assert ("OPAQUEGEN" in values) == offered
    assert ("FPU_SHARING" in values) == (offered and "FPU=y" in machine)


def test_the_module_adds_nothing_until_it_is_enabled(tree, tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    archives = build(tree(), tmp_path, "cortex-m4", configure(tree(), tmp_path, *M4), "main.c")
    assert [archive.name for archive in archives] == ["libapp.a"]


@pytest.mark.slow
@pytest.mark.parametrize("hook", ["", "feed"])
def test_an_application_logs_in_with_its_options(tree, tmp_path, hook):
    module = tree(only=["opaque", "argon2id"], reserve="r9")
    options = ['OPAQUEGEN_YIELD_HOOK="feed"', "OPAQUEGEN_WIPE_MARGIN=512"] if hook else []
    values = configure(module, tmp_path, *M4, "OPAQUEGEN=y", *options)
    (tmp_path / "feed.c").write_text("void feed(void) {}")
    archives = build(module, tmp_path, "cortex-m4", values, f"{APPLICATION} feed.c")
    grouped = ["-Wl,--start-group", *archives, "-Wl,--end-group"]
    elf = toolchain_or_skip("gcc").link([], tmp_path / "a.elf", keep=["main"], flags=grouped)
    assert logs_in(elf, "cortex-m4")
    assert ("feed" in Image(elf).symbols) == bool(hook)
    report = check_image(elf)
    assert (report.findings, report.reserved) == ([], "r9")
    assert (min(f.stack_wiped - f.stack_used for f in report.functions if f.stack_wiped) > 400) == (
        bool(hook)
    )


def test_west_fetches_a_tree_as_a_project(tree, tmp_path):
    needs("git")
    origin = shutil.copytree(tree(), tmp_path / "origin")
    git = ["git", "-C", origin, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "A tree"]):
        run(*git, *command)
    project = {"name": "opaquegen", "url": origin.as_uri(), "revision": "main", "path": "lib/og"}
    (tmp_path / "work/app").mkdir(parents=True)
    (tmp_path / "work/app/west.yml").write_text(yaml.dump({"manifest": {"projects": [project]}}))

    def west(*arguments):
        command = [sys.executable, "-m", "west", *arguments]
        return subprocess.check_output(command, cwd=tmp_path / "work", text=True)

    west("init", "-l", "app")
    west("update")
    fetched = tmp_path / "work" / west("list", "opaquegen", "-f", "{path}").strip()
    assert "OPAQUEGEN" in configure(fetched, tmp_path, *M4, "OPAQUEGEN=y")
    assert (entry(fetched, "cmake") / "CMakeLists.txt").is_file()
