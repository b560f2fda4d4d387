"""Writing a tree is all or nothing, and spares what others wrote."""

import json
from pathlib import Path

import pytest

from opaquegen.codegen import Options
from opaquegen.codegen.manifest import load_manifest, read_manifest
from opaquegen.codegen.output import write_tree
from opaquegen.errors import UsageError

pytestmark = pytest.mark.quick

OLD = {"src/a.c": "old a\n", "src/gone.c": "gone\n"}
NEW = {"src/a.c": "new a\n", "include/b.h": "b\n"}

# Frozen: every later release must read this.
FORMAT_1 = """{
  "generator": "opaquegen",
  "format": 1,
  "contents": "tree",
  "options": {"target": "cortex-m4f", "profile": "small", "scalar_reduction": "barrett", "wipe": false},
  "files": {"src/a.c": "87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7"}
}"""  # noqa: E501


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


@pytest.fixture
def folder(tmp_path):
    write_tree(tmp_path, Options(), OLD)
    return tmp_path


def assert_refused(folder, message):
    before = snapshot(folder)
    with pytest.raises(UsageError, match=message):
        write_tree(folder, Options(), NEW)
    assert snapshot(folder) == before


def test_a_tree_is_replaced_and_a_users_file_stays(folder):
    (folder / "src/mine.c").write_text("mine")
    write_tree(folder, Options("portable"), NEW)
    files = {path for path, content in snapshot(folder).items() if content}
    assert files == {*NEW, "src/mine.c", "manifest.json"}
    assert (folder / "src/a.c").read_text() == "new a\n"
    assert read_manifest(folder).options == Options("portable")


def test_a_foreign_folder_is_refused(tmp_path):
    (tmp_path / ".hidden").write_text("mine")
    assert_refused(tmp_path, r"did not write, such as \.hidden")


@pytest.mark.parametrize("path", ["src/a.c", "src/gone.c", "include/b.h"])
def test_an_edited_or_colliding_file_is_refused(folder, path):
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).write_text("mine")
    assert_refused(folder, path)


def test_a_link_is_not_followed(folder, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (folder / "include").symlink_to(elsewhere)
    assert_refused(folder, "include/b.h")
    assert not any(elsewhere.iterdir())


def test_windows_line_endings_are_no_edit(folder):
    (folder / "src/a.c").write_bytes(b"old a\r\n")
    write_tree(folder, Options(), NEW)
    assert (folder / "src/a.c").read_bytes() == b"new a\n"


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_rename", range(6))
def test_a_failure_midway_restores_the_old_tree(folder, monkeypatch, failing_rename, failure):
    before, rename, calls = snapshot(folder), Path.rename, iter(range(100))

    def unreliable(source, destination):
        if next(calls) == failing_rename:
            raise failure
        return rename(source, destination)

    monkeypatch.setattr(Path, "rename", unreliable)
    with pytest.raises(UsageError if isinstance(failure, OSError) else KeyboardInterrupt):
        write_tree(folder, Options(), NEW)
    assert snapshot(folder) == before


def test_a_missing_file_is_named_and_can_be_written_again(folder):
    (folder / "src/a.c").unlink()
    with pytest.raises(UsageError, match=r"missing src/a\.c"):
        read_manifest(folder)
    write_tree(folder, Options(), OLD)
    assert set(read_manifest(folder).files) == set(OLD)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_format_1_manifest_opens(tmp_path, encoding):
    (tmp_path / "manifest.json").write_text(FORMAT_1, encoding, newline="\r\n")
    manifest = load_manifest(tmp_path)
    assert manifest.options == Options("cortex-m4f", "small", "barrett", wipe=False)
    assert manifest.files == json.loads(FORMAT_1)["files"]


def test_a_format_1_tree_is_known_as_unedited_and_replaced(tmp_path):
    (tmp_path / "manifest.json").write_text(FORMAT_1)
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.c").write_bytes(b"a\n")
    write_tree(tmp_path, Options(), NEW)
    assert (tmp_path / "src/a.c").read_text() == "new a\n"


@pytest.mark.parametrize("content", [b"", FORMAT_1[:-1].encode(), b"\x89PNG\r\n"])
def test_a_manifest_that_is_not_json_is_called_so(folder, content):
    (folder / "manifest.json").write_bytes(content)
    assert_refused(folder, "it is not JSON")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"generator": "other"}, "did not write it"),
        ({"format": 2}, "its format is 2"),
        ({"options": {"target": "portable"}}, '"options" must give'),
        ({"files": {"../outside.c": ""}}, "not a path inside the tree"),
        ({"files": {"/outside.c": ""}}, "not a path inside the tree"),
    ],
)
def test_a_bad_manifest_is_refused(folder, change, message):
    (folder / "manifest.json").write_text(json.dumps(json.loads(FORMAT_1) | change))
    assert_refused(folder, message)
