"""Files that release 0.1.0 wrote, for the tests that show that they still work."""

import json
import tarfile
from pathlib import Path

import pytest

RELEASE = Path(__file__).parents[1] / "released" / "0.1.0"


@pytest.fixture
def released_tree(tmp_path_factory):
    """`released_tree(target, profile)` is a new copy of a tree that release 0.1.0 generated.

    There is a `fast` tree for each target of that release, and a `small` one for `cortex-m4`.
    """

    def provide(target="cortex-m4", profile="fast"):
        return unpack(f"{target}-{profile}", tmp_path_factory.mktemp("released"))

    return provide


def unpack(name, folder):
    """Take one generated folder out of the release's archive, and put it in `folder`."""
    with tarfile.open(RELEASE / "trees.tar.xz") as archive:
        members = [member for member in archive if Path(member.name).parts[0] == name]
        assert members, f"the archive of released trees has no {name}"
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
        archive.extractall(folder, members)
    return folder / name


def recorded(name):
    """The content of one of the release's JSON files."""
    return json.loads((RELEASE / name).read_text(encoding="utf-8"))


def assert_has_released_keys(document, command):
    """Check that a command's `--json` output has every key that it had in the release."""
    assert set(recorded("json-keys.json")[command]) - set(_key_paths(document)) == set()


def _key_paths(value, prefix=""):
    """Each key at any depth, such as "rows.cycles.value". A list adds nothing to a path."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield prefix + key
            yield from _key_paths(member, f"{prefix}{key}.")
    elif isinstance(value, list):
        for entry in value:
            yield from _key_paths(entry, prefix)
