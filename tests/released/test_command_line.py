"""A script that calls the command of release 0.1.0 still runs."""

import re

import pytest
from released.interface import command_line_breaks, command_line_interface

from support.released import recorded

pytestmark = pytest.mark.quick

BOARDS = "emulator qemu stm32f4discovery nucleo-f401re nucleo-f411re nucleo-f446re"
BUILD_CHOICES = {"--compiler": "gcc clang zig", "--level": "0 1 2 3 s g"}
CHOICES = {
    "generate": {
        "--target": "cortex-m4 cortex-m4f portable",
        "--profile": "fast small",
        "--scalar-reduction": "montgomery barrett",
    },
    "analyze": {"--placement": "cheapest 2p"},
    "hil": {"--board": f"{BOARDS} host powerpc", **BUILD_CHOICES},
    "bench": {
        "--board": BOARDS,
        "--only": "field hash scalar group opaque x25519 cpace aucpace argon2id",
        **BUILD_CHOICES,
    },
    "verify": BUILD_CHOICES,
}


def test_every_flag_is_kept():
    assert list(command_line_breaks(recorded("command-line.json"), command_line_interface())) == []


@pytest.mark.parametrize(
    ("flag", "change", "complaint"),
    [
        ("hil --new", {}, None),
        ("hil --count", {"repeats": True}, None),
        ("hil --count", None, "hil --count is gone"),
        ("hil --count", {"default": "3"}, "'default' has changed"),
        ("hil --count", {"takes a value": False}, "'takes a value' has changed"),
        ("bench --only", {"repeats": False}, "'repeats' has changed"),
        ("hil --new", {"required": True}, "is new and required"),
    ],
)
def test_flags_may_only_be_added(flag, change, complaint):
    released, current = recorded("command-line.json"), recorded("command-line.json")
    description = current.pop(flag, current["hil --seed"])
    if change is not None:
        current[flag] = description | change
    found = list(command_line_breaks(released, current))
    assert complaint in found[0] if complaint else found == []


@pytest.mark.parametrize(
    ("command", "flag"), [(command, flag) for command in CHOICES for flag in CHOICES[command]]
)
def test_every_choice_is_kept(opaquegen, released_tree, command, flag):
    """A command refuses an unknown choice by listing those that it accepts."""
    tree = [] if command in ("generate", "analyze") else [released_tree()]
    run = opaquegen(command, *tree, flag, "unheard-of", "--json")
    _, _, accepted = run.json["error"].partition("unheard-of")
    assert run.status == 2
    assert set(CHOICES[command][flag].split()) - set(re.findall(r"[\w-]+", accepted)) == set()
