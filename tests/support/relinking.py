"""Firmware with one source file changed, without compiling the rest again."""

import shutil
from dataclasses import replace

from opaquegen.hil.firmware.build import OWN_FIRMWARE, firmware_includes, flash_image
from opaquegen.hil.firmware.harness import with_new_includes
from support.boards import EMULATOR


def relinked(firmware, build, folder, name, text, board=EMULATOR):
    """`firmware`, made of `build`, with `text` in place of the source file called `name`."""
    folder.mkdir(exist_ok=True)
    harness_names = {new.removeprefix("og_hil_"): new for new in firmware.harness.files}
    if name in harness_names:
        name, text = harness_names[name], with_new_includes(text, harness_names)
    (folder / name).write_text(text)
    original = firmware.elf.parent
    includes = firmware_includes(firmware.harness, board, original)
    [changed] = firmware.toolchain.compile([folder / name], folder, includes, [OWN_FIRMWARE])
    objects = [*original.glob("*.o"), *build.objects]
    kept = [path for path in objects if path.name != changed.name]
    assert len(kept) == len(objects) - 1
    script = shutil.copy(original / "firmware.ld", folder / "firmware.ld")
    elf = firmware.toolchain.link(
        [changed, *kept], folder / "firmware.elf", script, keep=["reset_handler"]
    )
    (folder / "firmware.bin").write_bytes(flash_image(elf))
    return replace(firmware, elf=elf, binary=folder / "firmware.bin")


def replace_once(text, old, new):
    assert text.count(old) == 1, old
    return text.replace(old, new)
