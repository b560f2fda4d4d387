"""Compares emitted code with its Python on edge-weighted inputs. Run `make`, and then pytest."""

from pathlib import Path

from hypothesis import given, settings
from snowshoe.scalars import Q

from opaquegen.testing import scalars

BUILD = Path(__file__).parent / "build"


@settings(deadline=None)  # the first call builds the firmware
@given(scalars(Q, size=32))
def test_recoding(og_formulas, k):
    og_formulas(BUILD / "order").check("recode", k)
