"""Files that release 0.1.0 wrote, for the tests that show that they still work."""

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
        name, folder = f"{target}-{profile}", tmp_path_factory.mktemp("released")
        with tarfile.open(RELEASE / "trees.tar.xz") as archive:
            members = [member for member in archive if Path(member.name).parts[0] == name]
            assert members, f"the archive of released trees has no {name}"
            archive.extractall(folder, members, filter="data")
        return folder / name

    return provide
