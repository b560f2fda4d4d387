"""Reports, failures and firmware are written whole, through links and into pipes."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.runner.files import check_writable, write_whole
from opaquegen.hil.toolchain import public_functions, tree_sources
from support.limits import file_size_limit

pytestmark = pytest.mark.quick


def write(path, content=b"new"):
    check_writable(path)
    write_whole({path: content})


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_written_through(tmp_path, exists):
    link, target = tmp_path / "link.xml", tmp_path / "lab/report.xml"
    link.symlink_to("lab/report.xml")
    if exists:
        write(target, b"old")
    write(link)
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")
    assert list(target.parent.iterdir()) == [target]


def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for use in (check_writable, lambda path: write_whole({path: b""})):
        with pytest.raises(UsageError, match="cannot write"):
            use(tmp_path / "loop")
    assert (tmp_path / "loop").is_symlink()


def test_a_pipe_is_written_into_and_does_not_hang_without_a_reader(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(UsageError, match="nothing reads that pipe"):
        write(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe)
        assert reader.read() == b"new"
    assert pipe.is_fifo()


def test_a_file_keeps_its_permissions(tmp_path):
    (tmp_path / "report.xml").touch(0o600)
    write(tmp_path / "report.xml")
    assert (tmp_path / "report.xml").stat().st_mode & 0o777 == 0o600


def test_a_full_disk_replaces_neither_of_two_files(tmp_path):
    elf, binary = write_whole({tmp_path / "a.elf": b"old", tmp_path / "a.bin": b"old"})
    with file_size_limit(4096), pytest.raises(UsageError, match="cannot write"):
        write_whole({elf: b"new", binary: bytes(5000)})
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old", b"old"]


def test_concurrent_runs_leave_one_runs_files_and_clear_a_killed_ones(tmp_path):
    (tmp_path / ".opaquegen.draft0").write_text("half")
    (tmp_path / ".opaquegen.lock").touch()

    def save(run):
        write_whole({tmp_path / name: bytes([run]) * 9000 for name in ("a.elf", "a.bin")})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, range(12)))
    first, second = (path.read_bytes() for path in tmp_path.iterdir())
    assert first == second == first[:1] * 9000


def test_hidden_files_are_no_part_of_a_tree(tree, tmp_path):
    copy = shutil.copytree(tree("portable"), tmp_path / "tree")

    def seen():
        return tree_sources(copy), public_functions(copy), Harness.around(copy).identity

    before = seen()
    for name in ("src/._og_argon2id.c", "src/.svn/og_sha512.c", "include/opaquegen/._opaque.h"):
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text("void og_stray(void);\n")
    assert seen() == before


def test_the_file_that_we_print_to_is_added_to_and_not_replaced(tmp_path):
    script = (
        "import pathlib; from opaquegen.hil.runner.files import write_whole\n"
        "print('before', flush=True); write_whole({pathlib.Path('log'): b'XML\\n'}); print('after')"
    )
    with (tmp_path / "log").open("wb") as log:
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "before\nXML\nafter\n"
