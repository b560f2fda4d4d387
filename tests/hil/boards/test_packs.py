"""pyOCD has no STM32G0 built in."""

from dataclasses import replace

import pytest
from pyocd.target.pack.pack_target import ManagedPacks

from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.boards.connect import check_attached
from opaquegen.hil.link import LinkError


def test_the_nucleo_names_its_own_pack(plug_in, monkeypatch):
    plug_in("nucleo-f401re")
    monkeypatch.setattr(ManagedPacks, "get_installed_targets", lambda *_, **__: [])
    with pytest.raises(LinkError, match=r"pyocd pack install stm32g071rbtx$"):
        check_attached(find_board("nucleo-g071rb"))


def test_a_missing_pack_is_named_with_its_command(plug_in):
    plug_in("nucleo-f401re")
    # No such chip exists, so this holds on a machine that has the family's pack too.
    board = replace(find_board("nucleo-g071rb"), pyocd_target="stm32g0zz")
    with pytest.raises(LinkError, match=r"pyocd pack install stm32g0zz$"):
        check_attached(board)
