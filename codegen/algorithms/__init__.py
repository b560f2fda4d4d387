"""Formulas for the faster algorithms that no RFC describes, built on the oracle's own."""
