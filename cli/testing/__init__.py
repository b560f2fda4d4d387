"""Hypothesis strategies for testing a tree or emitted formulas against their Python.

The fixtures `og_tree` and `og_formulas` need no import: pytest finds them once opaquegen is
installed. Only the names in `__all__` are public.
"""

from opaquegen.testing.strategies import (
    bad_group_elements,
    damaged,
    field_elements,
    group_elements,
    integers_below,
    messages,
    scalars,
)

__all__ = [
    "bad_group_elements",
    "damaged",
    "field_elements",
    "group_elements",
    "integers_below",
    "messages",
    "scalars",
]
