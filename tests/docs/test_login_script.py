"""The manual's `login.mjs` logs in however the device's replies are cut up."""

import subprocess

import pytest

from support.pages import PAGES, snippets
from support.tools import needs

# Stands in for pc.c's board_send: Bluetooth LE carries 20 bytes at a time.
IN_PIECES = """
#include <stdint.h>
#include <unistd.h>

int board_send(const uint8_t *message, size_t size)
{
    for (size_t sent = 0; sent < size; sent += 20) {
        if (write(1, message + sent, size - sent < 20 ? size - sent : 20) < 0) {
            return 1;
        }
        usleep(5000);
    }
    return 0;
}
"""


@pytest.fixture
def log_in(node_packages, tmp_path):
    """Saves the manual's files. `log_in()` then runs the script against `./device`."""
    for snippet in (snippet for page in PAGES for snippet in snippets(page)):
        if snippet.title in ("device.h", "device.c", "pc.c", "login.mjs"):
            text = snippet.text
            if snippet.title == "pc.c":
                text = text.replace("int board_send(", "int board_send_whole(")
            (tmp_path / snippet.title).write_text(text, encoding="utf-8")
    (tmp_path / "node_modules").symlink_to(node_packages / "node_modules")
    return lambda: subprocess.run(
        ["node", "login.mjs"], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )


def test_replies_in_pieces_of_20_bytes(log_in, tree, tmp_path):
    needs("cc")
    (tmp_path / "pieces.c").write_text(IN_PIECES)
    library = tree("portable", only=["opaque", "channel"])
    sources = [*library.glob("src/*.c"), "device.c", "pc.c", "pieces.c"]
    subprocess.run(
        ["cc", f"-I{library}/include", *sources, "-o", "device"], cwd=tmp_path, check=True
    )
    done = log_in()
    assert done.returncode == 0, done.stderr
    assert done.stderr == "device: told to unlock\n"
    assert done.stdout == "client: the device says unlocked\n"


def test_a_device_that_hangs_up_in_a_reply(log_in, tmp_path):
    (tmp_path / "device").write_text("#!/bin/sh\nhead -c 32 > request\nprintf short\n")
    (tmp_path / "device").chmod(0o700)
    done = log_in()
    assert (done.returncode, "the device hung up" in done.stderr) == (1, True)
