"""Builds tests/dropin/application.c, a whole login, as firmware would, and runs it."""

import shutil
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from opaquegen.codegen import Options
from opaquegen.hil.cores import core_of
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import run_tool

APPLICATION = Path(__file__).parents[1] / "dropin/application.c"
APPLICATION_PARTS = ["opaque", "argon2id"]  # enough where a test only watches it log in
SHF_ARM_PURECODE = 0x2000_0000


def cpu_flags(target, compiler="gcc"):
    """The flags that select the core that a target is meant for."""
    return " ".join(core_of(Options(target)).compiler_flags(compiler))


def new_project(folder, tree, source="main.c"):
    project = folder / "my project"
    shutil.copytree(tree, project / "vendor/opaquegen")
    shutil.copy(APPLICATION, project / source)
    return project


def run(*command):
    return run_tool(command, "build the project")


def link_application(build, folder):
    """The image of the application and an `arm_build`, all with that build's flags."""
    main = build.toolchain.compile([APPLICATION], folder, [build.tree / "include"])
    return build.toolchain.link([*main, *build.objects], folder / "firmware.elf", keep=["main"])


def sections(path):
    with path.open("rb") as stream:
        return {section.name: section.header for section in ELFFile(stream).iter_sections()}


def marked_execute_only(objects):
    """{True} if every section of code is marked so, {False} if none is, and both for a mix."""
    flags = [s.sh_flags for path in objects for s in sections(path).values() if s.sh_size]
    return {bool(each & SHF_ARM_PURECODE) for each in flags if each & SH_FLAGS.SHF_EXECINSTR}


def logs_in(image, target):
    return Machine(image, core=core_of(Options(target))).call("main").status == 0
