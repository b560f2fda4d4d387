"""Firmware around a small tree, which is quick to build for many boards."""

import pytest

from opaquegen.hil.launch import emulate, greet
from support.relinking import relinked

SMALL = {"target": "portable", "profile": "small", "only": ("x25519",)}


@pytest.fixture
def start_small(firmware, arm_build, tmp_path):
    """Gives a board's chip and the connection to it. `text` replaces the file called `name`."""

    def start(board, name=None, text=None, cycles=False):
        built = firmware(**SMALL, board=board)
        if name:
            tree = arm_build(**SMALL, core=board.core)
            built = relinked(built, tree, tmp_path, name, text, board)
        link = emulate(built, board, cycles)
        return link._chip, greet(link, built, board)

    return start
