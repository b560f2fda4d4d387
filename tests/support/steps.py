"""Proves the steps of a tree with edits to its C. Only the edited files are compiled again."""

import re

from opaquegen.codegen.manifest import read_manifest
from opaquegen.hil.image import Image
from opaquegen.hil.verify.steps import prove_steps, subject_of
from opaquegen.hil.verify.steps.builds import selected


def with_edits(text, edits):
    """`edits` maps regular expressions, each of which must match just once, to replacements."""
    for pattern, replacement in edits.items():
        text, count = re.subn(pattern, replacement, text, flags=re.DOTALL)
        assert count == 1, pattern
    return text


def rebuilt(build, folder, name, text):
    """The image of a `Build`, with `text` in place of the source file with this name."""
    source = folder / name
    source.write_text(text)
    includes = [build.tree / "include", build.tree / "src"]
    objects = [path for path in build.objects if path.name != f"{name}.o"]
    objects += build.toolchain.compile([source], folder, includes)
    return build.toolchain.link(objects, folder / "edited.elf")


def edited_image(build, folder, name, edits):
    return rebuilt(build, folder, name, with_edits((build.tree / "src" / name).read_text(), edits))


def steps_of(build, elf, names="all"):
    """The report for `--steps NAMES`. No routine counts as proved."""
    subject = subject_of(Image(elf), build.toolchain.core, read_manifest(build.tree).recipe)
    return prove_steps(subject, selected(names))
