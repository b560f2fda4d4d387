"""A tree is a PlatformIO library: the real `pio run` finds it, builds it and links it.

PlatformIO usually downloads SCons, a platform and a compiler from its registry. Here SCons is the
one from pip, the compiler is the system's, and the platform is the few lines below. Telemetry and
update checks are off, and any use of the network fails the test.
"""

import json
import os
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest
from platformio.dependencies import get_core_dependencies
from platformio.package.manifest.parser import ManifestParserFactory
from platformio.package.manifest.schema import ManifestSchema

from opaquegen import __version__
from opaquegen.hil.image import Image
from opaquegen.hil.verify.secrets import check_image
from support.firmware_builds import APPLICATION, logs_in
from support.tools import needs

OFFLINE = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        print("tried to use the network:", arguments, file=sys.stderr, flush=True)
        os._exit(1)

sys.addaudithook(refuse)
"""
PIO = OFFLINE + "from platformio.__main__ import main\nsys.exit(main(['pio', *sys.argv[1:]]))"
SCONS = OFFLINE + "import SCons.Script\nSCons.Script.main()"

# As in PlatformIO's own platforms, the assembler is told the core, but not what build_flags say.
BUILDER = """
env = DefaultEnvironment()
core = ["-mcpu=cortex-m4", "-mthumb"]
env.Replace(CC="arm-none-eabi-gcc", AR="arm-none-eabi-ar", RANLIB="arm-none-eabi-ranlib")
env.Append(
    ASFLAGS=core,
    CCFLAGS=[*core, "-Os", "-Wall", "-Werror"],
    LINKFLAGS=[*core, {float_abi} "-nostartfiles", "-Wl,--gc-sections,-e,main", "-T", {script!r}],
)
Default(env.BuildProgram())
"""
HARD_FLOAT = ["-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]


def write(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def pio_run(tree, folder, flags):
    """Build the test application with the tree in lib/, and return the image."""
    needs("arm-none-eabi-gcc")
    scons = {"name": "tool-scons", "version": get_core_dependencies()["tool-scons"].lstrip("~")}
    installed = {**scons, "type": "tool", "spec": {"owner": "platformio", "name": "tool-scons"}}
    float_abi = "".join(f"{flag!r}, " for flag in flags if flag in HARD_FLOAT)
    script = str(files("opaquegen.hil") / "runtime/library.ld")
    write(
        folder,
        {
            "core/packages/tool-scons/package.json": scons,
            "core/packages/tool-scons/.piopm": installed,
            "core/packages/tool-scons/scons.py": SCONS,
            "core/platforms/bare/platform.json": {"name": "bare", "title": "", "version": "1.0.0"},
            "core/platforms/bare/builder/main.py": BUILDER.format(
                float_abi=float_abi, script=script
            ),
            "app/platformio.ini": f"[env:a]\nplatform = bare\nbuild_flags = {' '.join(flags)}\n",
            "app/src/main.c": APPLICATION.read_text() + "void feed(void) {}\n",
        },
    )
    shutil.copytree(tree, folder / "app/lib/opaquegen")
    settings = {
        "PLATFORMIO_CORE_DIR": str(folder / "core"),
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
    }
    command = [sys.executable, "-c", PIO, "run", "--jobs", "1", "--project-dir", folder / "app"]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"opaquegen @ {__version__}" in done.stdout
    return folder / "app/.pio/build/a/program"


@pytest.mark.parametrize("wipe", [True, False])
def test_the_manifest_fits_platformio_s_schema(tree, wipe):
    manifest = ManifestParserFactory.new_from_dir(str(tree(wipe=wipe))).as_dict()
    assert manifest.pop("license") == "MIT-0"  # to check it, the schema would download a list
    loaded = ManifestSchema().load_manifest(manifest)
    assert (loaded["name"], loaded["version"]) == ("opaquegen", __version__)
    assert ("DO NOT SHIP" in loaded["description"]) != wipe


@pytest.mark.slow
def test_float_flags_and_a_hook_come_from_build_flags(tree, tmp_path):
    library = tree("cortex-m4f", only=["opaque", "argon2id"], reserve="r9")
    elf = pio_run(library, tmp_path, [*HARD_FLOAT, "-DOG_YIELD=feed"])
    assert logs_in(elf, "cortex-m4f")
    assert "og_call_hook" in Image(elf).symbols
    report = check_image(elf)
    assert (report.findings, report.reserved) == ([], "r9")


@pytest.mark.slow
def test_a_tree_without_assembly_needs_no_setting(tree, tmp_path):
    elf = pio_run(tree("portable", only=["opaque", "argon2id"]), tmp_path, [])
    assert logs_in(elf, "portable")
    assert not {"og_call_hook", "og_opaque_server_import"} & Image(elf).symbols.keys()
