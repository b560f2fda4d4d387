"""Writing a tree is all or nothing, and spares what others wrote."""

import json
import multiprocessing
import os
import shutil
import signal
from itertools import count
from pathlib import Path

import pytest

from opaquegen import folder_lock
from opaquegen.codegen import Options
from opaquegen.codegen.manifest import load_manifest, read_manifest
from opaquegen.codegen.output import write_tree
from opaquegen.errors import UsageError
from support.limits import file_size_limit, huge_file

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


@pytest.mark.parametrize("name", [".gitkeep", ".DS_Store", "._src", "Thumbs.db", ".gitignore"])
def test_clutter_does_not_make_a_folder_foreign(tmp_path, name):
    (tmp_path / name).write_text("kept")
    write_tree(tmp_path, Options(), NEW)
    assert (tmp_path / name).read_text() == "kept"
    assert set(read_manifest(tmp_path).files) == set(NEW)


def test_a_link_to_the_folder_is_followed_even_if_it_dangles(tmp_path):
    (tmp_path / "link").symlink_to("vendor/tree")
    write_tree(tmp_path / "link", Options(), NEW)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "vendor/tree/src/a.c").read_text() == "new a\n"


def test_a_linked_manifest_is_not_replaced(folder):
    (folder / "manifest.json").rename(folder / "kept.json")
    (folder / "manifest.json").symlink_to("kept.json")
    assert_refused(folder, "would be lost: manifest.json")


@pytest.mark.parametrize("spoil", [huge_file, os.mkfifo])
@pytest.mark.parametrize("name", ["manifest.json", "src/a.c"])
def test_a_huge_file_or_a_pipe_is_refused_unread(folder, name, spoil):
    (folder / name).unlink()
    spoil(folder / name)
    for use in (read_manifest, lambda tree: write_tree(tree, Options(), NEW)):
        with pytest.raises(UsageError, match=name):
            use(folder)


def test_a_full_disk_leaves_what_was_there(folder):
    before = snapshot(folder)
    for destination in (folder, folder / "new/tree"):
        with file_size_limit(4096), pytest.raises(UsageError, match="No files were written"):
            write_tree(destination, Options(), NEW | {"src/long.c": "x" * 5000})
    assert snapshot(folder) == before


def start(action):
    process = multiprocessing.get_context("fork").Process(target=action)
    process.start()
    return process


def signalled_at(step, number, folder, files):
    """Write in a child process that signals itself before its change to the disk number `step`.

    Returns False if there were not that many.
    """

    def write():
        steps = count()

        def counted(change):
            def make(*arguments, **options):
                if next(steps) == step:
                    os.kill(os.getpid(), number)
                return change(*arguments, **options)

            return make

        for name in ("rename", "mkdir", "rmdir", "unlink"):
            setattr(os, name, counted(getattr(os, name)))
        Path.write_bytes = counted(Path.write_bytes)
        if number != signal.SIGKILL:
            signal.signal(number, signal.SIG_DFL)
        write_tree(folder, Options(), files)

    process = start(write)
    process.join()
    assert process.exitcode in (0, -number)
    return process.exitcode != 0


def files_in(folder):
    return {path: data.decode() for path, data in snapshot(folder).items() if data is not None}


def assert_is_one_of(folder, *trees):
    """The folder holds exactly one whole tree, and nothing hidden."""
    files = files_in(folder)
    assert set(json.loads(files.pop("manifest.json"))["files"]) == set(files)
    assert files in trees
    assert not list(folder.glob(".*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_at_any_step_leaves_a_whole_tree(folder, number):
    for step in count():
        write_tree(folder, Options(), OLD)
        if not signalled_at(step, number, folder, NEW):
            break
        assert_is_one_of(folder, OLD, NEW)
    assert step > 10


@pytest.mark.parametrize("old", [OLD, None], ids=["replacing", "first"])
def test_the_next_run_recovers_from_a_kill_at_any_step(tmp_path, old):
    second, third = {"src/second.c": "2\n"}, {"src/a.c": "3\n"}
    for step in count():
        folder = tmp_path / str(step)
        if old:
            write_tree(folder, Options(), old)
        if not signalled_at(step, signal.SIGKILL, folder, NEW):
            break
        left = {path: text for path, text in files_in(folder).items() if path[0] != "."}
        if left.pop("manifest.json", None):
            assert left in (old, NEW)
        assert left.items() <= OLD.items() or left.items() <= NEW.items()
        signalled_at(step, signal.SIGKILL, folder, second)
        write_tree(folder, Options(), third)
        assert_is_one_of(folder, third)
    assert step > 10


def test_an_edit_after_a_kill_is_not_lost(folder):
    staging = folder / ".opaquegen-12345678"
    staging.mkdir()
    shutil.move(folder / "manifest.json", staging / "old-manifest.json")
    (folder / "src/gone.c").write_text("mine")
    assert_refused(folder, "would be lost: src/gone.c")


def test_a_users_folder_that_looks_like_ours_stays(folder):
    (folder / ".opaquegen-settings").mkdir()
    (folder / ".opaquegen-settings/notes").write_text("mine")
    write_tree(folder, Options(), NEW)
    assert (folder / ".opaquegen-settings/notes").read_text() == "mine"


def test_runs_into_one_folder_take_turns(tmp_path):
    trees = [{f"src/{n}.c": f"{run}\n" for n in range(run, run + 20)} for run in range(4)]

    def writer(files):
        return lambda: [write_tree(tmp_path / "new/tree", Options(), files) for _ in range(5)]

    for process in [start(writer(files)) for files in trees]:
        process.join()
        assert process.exitcode == 0
    assert_is_one_of(tmp_path / "new/tree", *trees)


def test_a_run_that_never_lets_go_is_named(folder, monkeypatch):
    monkeypatch.setattr(folder_lock, "_PATIENCE_SECONDS", 0)
    with folder_lock.locked(folder):
        assert_refused(folder, "another run of opaquegen")
