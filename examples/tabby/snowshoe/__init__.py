"""Snowshoe, Tabby's curve, as formulas. They run on numbers, and opaquegen compiles them."""
