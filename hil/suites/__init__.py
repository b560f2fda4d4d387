"""One suite for each primitive, named as its part of a tree is. Private.

Every module or package in this folder is a suite, and defines `SUITE`. Adding one needs no edit
here. `hil/kit/suite.py` says what a suite holds.
"""

from importlib import import_module
from pkgutil import iter_modules

from opaquegen.codegen.parts import PARTS
from opaquegen.hil.kit.catalog import Catalog

__all__ = ["SUITES"]

# Suites run in the order of their parts, so that the first failure is the one nearest to its cause.
# A suite that has no part of its own comes last.
_present = [module.name for module in iter_modules(__path__)]
_names = [name for name in dict.fromkeys([*PARTS, *_present]) if name in _present]

SUITES = Catalog([import_module(f"{__name__}.{name}").SUITE for name in _names])
"""All suites. `SUITES.of_tree` narrows them to those that one tree can run."""
