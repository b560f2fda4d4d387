"""Proofs of formulas, at the level of field elements, from the contracts of the routines."""
