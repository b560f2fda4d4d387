"""Proves a transform's Thumb-2, by running it once on unknown coefficients."""
