"""Generates number-theoretic transforms as Thumb-2, from their plans."""
