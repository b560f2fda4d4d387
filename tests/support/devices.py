"""Fixtures that run a tree behind the wire protocol. `conftest.py` loads them."""

import hashlib
from contextlib import ExitStack
from functools import cache

import pytest

from opaquegen.codegen import Options
from opaquegen.hil.device import Connection
from opaquegen.hil.firmware import hosted
from opaquegen.hil.firmware.build import Firmware, link_firmware
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.launch import Setup, emulate, greet
from opaquegen.hil.wire.session import Session
from support.boards import EMULATOR


@pytest.fixture(scope="session")
def firmware(arm_build, built_once):
    """`firmware(..., board=, link=)` is `arm_build(...)` inside the test firmware."""

    def provide(target="cortex-m4", profile="fast", *, board=EMULATOR, link="uart", **settings):
        build = arm_build(target, profile, core=board.core_for(Options(target)), **settings)
        harness = Harness.around(build.tree)
        key = hashlib.sha256(repr((build.elf, board, link)).encode()).hexdigest()[:8]
        folder = built_once(
            f"firmware-{key}",
            lambda to: link_firmware(harness, build.objects, build.toolchain, board, to, link),
        )
        return Firmware(folder / "firmware.elf", folder / "firmware.bin", harness, build.toolchain)

    return provide


@pytest.fixture(scope="session")
def device(firmware):
    """`device(..., cycles=)` is a new emulated chip that runs `firmware(...)`."""

    def provide(target="cortex-m4", profile="fast", *, board=None, cycles=False, **settings):
        board = board or Setup().board_for(Options(target))
        built = firmware(target, profile, board=board, **settings)
        return greet(emulate(built, board, cycles), built, board)

    return provide


@pytest.fixture(scope="session")
def host_device(tree, built_once):
    """`host_device(profile, **options)` runs the portable tree on this machine."""

    @cache
    def link_to(harness):
        name = f"host-device-{harness.tree.name}"
        folder = built_once(name, lambda to: hosted.build_program(harness, to))
        return programs.enter_context(hosted.run_program([folder / hosted.PROGRAM]))

    def provide(profile="fast", **choices):
        harness = Harness.around(tree("portable", profile, **choices))
        return Connection(Session(link_to(harness)), harness)

    with ExitStack() as programs:
        yield provide
