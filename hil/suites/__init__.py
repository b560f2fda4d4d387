"""One suite for each primitive, named as its part of a tree is. Private.

Every module or package in this folder is a suite, and defines `SUITE`. Adding one needs no edit
here. `hil/kit/suite.py` says what a suite holds.
"""

from importlib import import_module
from pkgutil import iter_modules

from opaquegen.hil.kit.catalog import Catalog

__all__ = ["SUITES"]

# Building blocks come before what is built on them, so that the first failure of a run is the one
# nearest to its cause. Suites that are not listed follow these, in alphabetical order.
_FIRST = (
    "common",
    "field",
    "sha512",
    "scalar",
    "ristretto255",
    "argon2id",
    "opaque",
    "x25519",
    "cpace",
    "aucpace",
)

_names = dict.fromkeys([*_FIRST, *sorted(m.name for m in iter_modules(__path__))])

SUITES = Catalog([import_module(f"{__name__}.{name}").SUITE for name in _names])
"""All suites. `SUITES.of_tree` narrows them to those that one tree can run."""
